# Linked into each batch of programs, by Clang or by g++.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(ebb_fuzz_harness STATIC ${harness_sources})
target_compile_features(ebb_fuzz_harness PRIVATE cxx_std_20)
target_link_libraries(ebb_fuzz_harness PRIVATE ebb_headers)
target_compile_options(ebb_fuzz_harness PRIVATE -O2)

file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_executable(ebb_fuzz ${fuzz_sources})
add_dependencies(ebb_fuzz ebb_fuzz_harness)
target_compile_features(ebb_fuzz PRIVATE cxx_std_20)
target_compile_options(ebb_fuzz PRIVATE -O0) # It spends its time waiting for compilers.
target_compile_definitions(ebb_fuzz PRIVATE EBB_FUZZ_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}"
  EBB_FUZZ_HARNESS="$<TARGET_FILE:ebb_fuzz_harness>" EBB_FUZZ_BIN="${PROJECT_BINARY_DIR}/bin"
  EBB_FUZZ_WORK="${CMAKE_CURRENT_BINARY_DIR}/work")

function(add_fuzz_test configuration seed count)
  add_test(NAME "fuzz/${configuration}" COMMAND ebb_fuzz --only "${configuration}" --seed "${seed}" --count "${count}"
    --shrink 0 --work "${CMAKE_CURRENT_BINARY_DIR}/work/${configuration}")
  set_tests_properties("fuzz/${configuration}" PROPERTIES TIMEOUT 600)
endfunction()

add_fuzz_test(plugin 0 90)
add_fuzz_test(unoptimised 100 40)
add_fuzz_test(sanitised 200 16)
add_fuzz_test(native 300 16)
add_fuzz_test(cli 400 10)
