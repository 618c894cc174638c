find_package(benchmark REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

ebb_add_tensor_library(ebb_tensor_sanitized)
target_compile_options(ebb_tensor_sanitized PRIVATE -O1 -fsanitize=address)
set_target_properties(ebb_tensor_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Else each file is linted twice.

add_library(ebb_tensor_test_objects OBJECT
            case.cpp errors_test.cpp math_test.cpp naive.cpp random_test.cpp reference_test.cpp run.cpp value_test.cpp)
target_compile_options(ebb_tensor_test_objects PRIVATE -O0 ${sanitizers})
target_compile_definitions(ebb_tensor_test_objects PRIVATE REFERENCE_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases.jsonl")
target_link_options(ebb_tensor_test_objects PUBLIC ${sanitizers})
target_link_libraries(ebb_tensor_test_objects PUBLIC
                      ebb_headers GTest::gtest_main hwy::hwy nlohmann_json::nlohmann_json)

set_source_files_properties(run.cpp benchmarks.cpp PROPERTIES
                            COMPILE_OPTIONS -fplugin=$<TARGET_FILE:ebb_plugin> OBJECT_DEPENDS ebb_plugin)

# The same tests, against the library as it ships and against one whose every access is checked. Each has its own
# thread count, and 3 divides work unevenly.
function(add_tensor_tests name library threads)
  add_executable(${library}_tests)
  target_link_libraries(${library}_tests PRIVATE ebb_tensor_test_objects ${library})
  add_test(NAME tensor/${name} COMMAND ${library}_tests --gtest_brief=1)
  set_tests_properties(tensor/${name} PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_WAIT_POLICY=passive")
endfunction()
add_tensor_tests(optimised ebb_tensor 1)
add_tensor_tests(sanitized ebb_tensor_sanitized 3)

add_executable(ebb_tensor_benchmarks benchmarks.cpp)
target_compile_options(ebb_tensor_benchmarks PRIVATE -O2)
target_link_libraries(ebb_tensor_benchmarks PRIVATE ebb_tensor benchmark::benchmark OpenMP::OpenMP_CXX)
