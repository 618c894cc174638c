set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # LLVM's libraries may be outside the loader's path.

add_library(ebb_llvm INTERFACE)
target_include_directories(ebb_llvm INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(ebb_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_features(ebb_llvm INTERFACE cxx_std_20)
target_link_libraries(ebb_llvm INTERFACE LLVM)

# The IR and all that works on it. None of it knows Clang.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ir/*.cpp analysis/*.cpp transform/*.cpp emit/*.cpp)
add_library(ebb_core OBJECT ${core_sources})
target_link_libraries(ebb_core PUBLIC ebb_llvm ebb_headers)
target_precompile_headers(ebb_core PRIVATE <deque> <functional> <map> <llvm/ADT/APFloat.h> <llvm/ADT/APSInt.h>
  <llvm/ADT/DenseMap.h> <llvm/ADT/MapVector.h> <llvm/ADT/SetVector.h> <llvm/Support/Error.h>
  <llvm/Support/FormatVariadic.h>)
if(LLVM_VERSION_MAJOR LESS 22)
  target_precompile_headers(ebb_core PRIVATE compatibility.h)
endif()

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS frontend/*.cpp driver/*.cpp)
add_library(ebb_frontend OBJECT ${frontend_sources})
target_link_libraries(ebb_frontend PUBLIC ebb_llvm clang-cpp ebb_headers)
target_precompile_headers(ebb_frontend PRIVATE frontend/clang.h)

add_library(ebb_plugin_proper MODULE plugin/plugin.cpp)
target_link_libraries(ebb_plugin_proper PRIVATE ebb_core ebb_frontend)
target_precompile_headers(ebb_plugin_proper REUSE_FROM ebb_frontend)
set_target_properties(ebb_plugin_proper PROPERTIES PREFIX "" OUTPUT_NAME ebb-plugin-${LLVM_VERSION_MAJOR})

# Build tools and compiler caches watch the file that -fplugin names, so its build ID is made to follow the plugin.
set(build_id "${CMAKE_CURRENT_BINARY_DIR}/build-id.rsp")
add_custom_command(OUTPUT "${build_id}" DEPENDS ebb_plugin_proper VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=$<TARGET_FILE:ebb_plugin_proper>" "-DOUTPUT=${build_id}"
          -P "${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake")
add_library(ebb_plugin MODULE plugin/loader.cpp "${build_id}")
target_compile_definitions(ebb_plugin PRIVATE EBB_CLANG_VERSION=${LLVM_VERSION_MAJOR}
  EBB_PLUGIN_NAME="$<TARGET_FILE_NAME:ebb_plugin_proper>")
target_link_libraries(ebb_plugin PRIVATE ${CMAKE_DL_LIBS})
target_link_options(ebb_plugin PRIVATE "@${build_id}")
set_target_properties(ebb_plugin PROPERTIES PREFIX "" OUTPUT_NAME ebb-plugin LINK_DEPENDS "${build_id}")

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/(main|wrapper)\\.cpp$")
add_library(ebb_cli STATIC ${cli_sources})
target_link_libraries(ebb_cli PUBLIC ebb_llvm clang-cpp ebb_headers)
target_precompile_headers(ebb_cli REUSE_FROM ebb_frontend)
set_source_files_properties(cli/installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "EBB_CLANG=\"${EBB_CLANG}\";EBB_CLANG_RESOURCE_DIR=\"${EBB_CLANG_RESOURCE_DIR}\"")

add_executable(ebb cli/main.cpp)
target_link_libraries(ebb PRIVATE ebb_cli ebb_core ebb_frontend)
target_compile_definitions(ebb PRIVATE EBB_VERSION_TEXT="${PROJECT_VERSION}")

# For those who work on the passes, so it is not installed.
add_executable(ebb-opt EXCLUDE_FROM_ALL opt/main.cpp opt/parser.cpp opt/tokens.cpp)
target_link_libraries(ebb-opt PRIVATE ebb_core)

add_executable(ebb_wrapper cli/wrapper.cpp)
target_link_libraries(ebb_wrapper PRIVATE ebb_cli)
set_target_properties(ebb_wrapper PROPERTIES OUTPUT_NAME ebb++)
add_dependencies(ebb_wrapper ebb_plugin)

install(TARGETS ebb ebb_wrapper ebb_plugin ebb_plugin_proper RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
