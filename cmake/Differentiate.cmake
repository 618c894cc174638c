# ebb_differentiate(<target> [DRIVER plugin|cli] [OPTIONS <option>...])
#
# Builds the target's C++ sources through Ebb: with the plugin under the Clang that Ebb was built on, and under any other
# compiler with `ebb compile` as its launcher. Either way Ebb sees the very flags that compile each source, and runs
# exactly when that source is compiled.
function(ebb_differentiate target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" DRIVER OPTIONS)
  if(given_UNPARSED_ARGUMENTS OR NOT "${given_DRIVER}" MATCHES "^(|plugin|cli)$")
    message(FATAL_ERROR "usage: ebb_differentiate(<target> [DRIVER plugin|cli] [OPTIONS <option>...])")
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    message(FATAL_ERROR "ebb_differentiate: '${target}' compiles nothing. Link it to ebb::ebb, and differentiate its users.")
  endif()
  get_target_property(prefix ebb::ebb EBB_PREFIX)

  _ebb_can_load_plugin(can_load)
  if(given_DRIVER STREQUAL "plugin" AND NOT can_load)
    message(FATAL_ERROR "ebb_differentiate: ${CMAKE_CXX_COMPILER} is not the Clang that Ebb's plugin was built for.")
  elseif(can_load AND NOT given_DRIVER STREQUAL "cli")
    set(plugin "${prefix}/lib/ebb-plugin.so")
    list(TRANSFORM given_OPTIONS PREPEND -fplugin-arg-ebb-)
    foreach(flag "-fplugin=${plugin}" "-Xclang=-fdepfile-entry=${plugin}" ${given_OPTIONS})
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flag}>")
    endforeach()
  elseif(CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    list(REMOVE_ITEM given_OPTIONS keep) # The CLI always does.
    list(TRANSFORM given_OPTIONS PREPEND --)
    set_property(TARGET ${target} PROPERTY EBB_LAUNCHER "${prefix}/bin/ebb" compile ${given_OPTIONS})
    # The project may yet give the target a launcher of its own.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _ebb_set_launcher ${target})")
  else()
    message(FATAL_ERROR "ebb_differentiate: with this compiler, the generator must be Ninja or Makefiles.")
  endif()

  # These properties suit both signatures of target_link_libraries. A library's headers may include Ebb's.
  set(libraries ebb::ebb)
  if(TARGET ebb::tensor)
    list(APPEND libraries "$<LINK_LIBRARY:ebb_as_needed,ebb::tensor>")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${libraries}>")
endfunction()

function(_ebb_can_load_plugin result)
  set(own "")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-resource-dir OUTPUT_VARIABLE own OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  get_target_property(wanted ebb::ebb EBB_CLANG_RESOURCE_DIR)
  file(REAL_PATH "${wanted}" wanted)
  if(own)
    file(REAL_PATH "${own}" own)
  endif()
  string(COMPARE EQUAL "${own}" "${wanted}" is_same)
  set(${result} ${is_same} PARENT_SCOPE)
endfunction()

function(_ebb_set_launcher target)
  get_property(ebb TARGET ${target} PROPERTY EBB_LAUNCHER)
  get_property(own TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  if(NOT ebb) # The target has been named twice.
    return()
  endif()
  list(TRANSFORM own PREPEND --launcher=)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${ebb} ${own} --)
  set_property(TARGET ${target} PROPERTY EBB_LAUNCHER)
endfunction()

# A program that uses no tensor does not come to depend on their library.
set(CMAKE_LINK_LIBRARY_USING_ebb_as_needed "LINKER:--push-state,--as-needed" "<LINK_ITEM>" "LINKER:--pop-state" CACHE INTERNAL "")
set(CMAKE_LINK_LIBRARY_USING_ebb_as_needed_SUPPORTED TRUE CACHE INTERNAL "")
