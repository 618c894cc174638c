find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(ebb_unit_tests ${unit_sources})
target_compile_features(ebb_unit_tests PRIVATE cxx_std_20)
target_compile_options(ebb_unit_tests PRIVATE -O0) # They run in milliseconds, so only their build time counts.
# Where libc++ is installed, its <cxxabi.h> lies among LLVM's headers, and clashes with libstdc++.
target_compile_definitions(ebb_unit_tests PRIVATE GTEST_HAS_CXXABI_H_=0)
target_link_libraries(ebb_unit_tests PRIVATE ebb_headers ebb_core GTest::gtest_main)
gtest_discover_tests(ebb_unit_tests TEST_PREFIX unit/ DISCOVERY_MODE PRE_TEST)

# Whatever goes through Ebb is compiled when its test runs, so that one program that fails to compile stops no other.
function(add_script_test name)
  add_test(NAME "${name}" COMMAND ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "EBB_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 600)
endfunction()

# Adds a test for each file that matches `pattern`, in each of the configurations that follow (see harness.bash).
# A file with the line `// slow to compile` has only the configuration `plugin`, if that is among them.
# After them, PRECOMPILED lists the headers that all the runner's files include, to be read once for each configuration.
function(add_configured_tests runner pattern)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" PRECOMPILED)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${pattern}")
  cmake_path(GET runner PARENT_PATH kind)
  foreach(configuration IN LISTS arg_UNPARSED_ARGUMENTS)
    set(fixture "precompiled/${kind}/${configuration}")
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${fixture}")
    if(arg_PRECOMPILED AND NOT TEST "${fixture}")
      add_script_test("${fixture}" bash precompile "${configuration}" "${folder}" ${arg_PRECOMPILED})
      set_tests_properties("${fixture}" PROPERTIES FIXTURES_SETUP "${fixture}")
    endif()
    foreach(source IN LISTS sources)
      file(STRINGS "${source}" is_slow REGEX "^// slow to compile$")
      if(is_slow AND NOT configuration STREQUAL "plugin")
        continue()
      endif()
      string(REGEX REPLACE "^\\.\\./|\\.cpp$" "" name "${source}")
      string(APPEND name "/${configuration}")
      add_script_test("${name}" bash "${runner}" "${configuration}" "${source}")
      set_tests_properties("${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "^SKIP ")
      if(arg_PRECOMPILED)
        set_tests_properties("${name}" PROPERTIES FIXTURES_REQUIRED "${fixture}")
        set_property(TEST "${name}" APPEND PROPERTY ENVIRONMENT "EBB_PRECOMPILED=${folder}")
      endif()
    endforeach()
  endforeach()
endfunction()

# Each case is a file to itself, as what Ebb assumes of a call depends on all that the file holds.
function(add_cases folder)
  add_configured_tests(cases/run "cases/${folder}/*.cpp" ${ARGN} PRECOMPILED ebb/ebb.h)
endfunction()

# Everything goes through both drivers. They generate the same code, and g++ is slow with the sanitizers, so it has them
# only for a part. A part is enough for the comparison with Ebb's passes off too.
add_cases(* plugin plugin-O2 cli-O2)
add_cases(core unoptimised)
add_cases(special unoptimised)
add_cases(regressions unoptimised cli)
add_configured_tests(programs/run "programs/*_test.cpp" plugin cli-O0 PRECOMPILED ebb/ebb.h gtest/gtest.h)
add_configured_tests(programs/run "programs/lambda_requests.cpp" plugin)
add_configured_tests(programs/run "${PROJECT_SOURCE_DIR}/examples/epidemic.cpp" plugin cli)
add_configured_tests(programs/run "${PROJECT_SOURCE_DIR}/examples/newton.cpp" plugin)
add_configured_tests(programs/run "${PROJECT_SOURCE_DIR}/examples/nlopt_can.cpp" plugin)
add_configured_tests(programs/run "${PROJECT_SOURCE_DIR}/examples/ceres_pose.cpp" plugin)
# The rest of the sweep is left to `./dev sweep`.
add_configured_tests(programs/run "sweep/standard.cpp" cli-O0)
add_configured_tests(programs/run "sweep/eigen.cpp" cli-O0)
add_configured_tests(programs/run "sweep/complex_libcxx.cpp" plugin)
# Eigen is slow to compile, so the other configurations of these are left to `./dev test-eigen`.
add_configured_tests(programs/run "eigen/*_test.cpp" cli-O0)
add_configured_tests(programs/run "eigen/cblas_test.cpp" plugin)
add_configured_tests(programs/run "libraries/fftw_test.cpp" cli-O0)
add_configured_tests(programs/run "libraries/lapack_test.cpp" cli-O0)

file(GLOB diagnostics CONFIGURE_DEPENDS diagnostics/*.cpp)
foreach(source IN LISTS diagnostics)
  cmake_path(GET source STEM name)
  add_script_test("diagnostics/${name}" bash diagnostics/run "${source}")
endforeach()

# The scripts find LLVM's FileCheck beside the tests.
find_program(EBB_FILECHECK FileCheck HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
file(CREATE_LINK "${EBB_FILECHECK}" "${CMAKE_CURRENT_BINARY_DIR}/FileCheck" SYMBOLIC)
add_dependencies(ebb_unit_tests ebb-opt)
file(GLOB ir_tests CONFIGURE_DEPENDS ir/*.ir)
foreach(source IN LISTS ir_tests)
  cmake_path(GET source STEM name)
  add_script_test("ir/${name}" bash ir/run "${source}")
endforeach()
add_script_test(ir/tool bash ir/tool.sh "${PROJECT_BINARY_DIR}/bin")

file(GLOB cli_tests CONFIGURE_DEPENDS cli/*.sh)
foreach(script IN LISTS cli_tests)
  cmake_path(GET script STEM name)
  add_script_test("cli/${name}" bash "${script}" "${PROJECT_BINARY_DIR}/bin")
endforeach()

add_script_test(install/moved bash install/run "${PROJECT_BINARY_DIR}/bin" moved clang++-${EBB_CLANG_MAJOR} g++)
add_script_test(install/clang-19 bash install/run "${PROJECT_BINARY_DIR}/bin" git clang++-19)
set_tests_properties(install/clang-19 PROPERTIES TIMEOUT 1200 COST 1000) # It builds the tool, so it starts first.

add_script_test(large/budget bash large/run budget plugin)
add_script_test(large/openmp/plugin bash large/run openmp plugin)
add_script_test(large/openmp/cli bash large/run openmp cli-O0)
add_script_test(large/mpi/openmpi bash large/run mpi plugin openmpi)
add_script_test(large/mpi/mpich bash large/run mpi cli-O0 mpich)
add_script_test(large/example bash large/run example cli)
add_script_test(large/cuda bash large/run cuda)
set_tests_properties(large/cuda large/mpi/openmpi large/example PROPERTIES SKIP_RETURN_CODE 77)

add_script_test(benchmarks/gradients bash benchmarks/run --check)
add_script_test(benchmarks/fields env "EBB_BENCH_FLAGS=-O1 -march=native" bash benchmarks/run --fields --check)

# The tests that only `./dev test-all` runs, so that CI takes under half an hour. Most run under g++, which is the slower,
# what another test runs under Clang.
set(long_patterns
  "cases/(core|eigen|foreign|language|library|regressions)/.*/cli.*"
  "cases/core/.*/unoptimised"
  "programs/.*/cli-O0"
  "eigen/(qr_test/.*|cblas_test/plugin)"
  "sweep/complex_libcxx/.*"
  "cli/(other_flags|rules_of_each_file|standard_libraries)"
  "install/clang-19"
  "large/(openmp/cli|mpi/mpich|example|cuda)"
  "benchmarks/fields")
list(JOIN long_patterns "|" is_long)
get_directory_property(long_tests TESTS)
list(FILTER long_tests INCLUDE REGEX "^(${is_long})$")
list(REMOVE_ITEM long_tests programs/by_value_test/cli-O0 programs/tensor_values_test/cli-O0 programs/ties_test/cli-O0)
set_tests_properties(${long_tests} PROPERTIES LABELS long)

# Never built. It gives clang-tidy and editors the flags of the sources that scripts compile.
file(GLOB scripted_sources CONFIGURE_DEPENDS cases/*.cpp programs/*.cpp benchmarks/*.cpp install/project/*.cpp
  eigen/*.cpp libraries/*.cpp benchmarks/eigen/*.cpp benchmarks/higher/*.cpp benchmarks/overheads/*.cpp
  large/*.cpp benchmarks/large/*.cpp sweep/*.cpp whole/project/*.cpp ../examples/*.cpp)
add_library(ebb_scripted_sources OBJECT EXCLUDE_FROM_ALL ${scripted_sources})
target_link_libraries(ebb_scripted_sources PRIVATE ebb_headers)
target_include_directories(ebb_scripted_sources PRIVATE benchmarks/workloads "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(ebb_scripted_sources SYSTEM PRIVATE /usr/include/eigen3 /usr/include/coin /usr/include/coin-or)
target_compile_options(ebb_scripted_sources PRIVATE -Wno-unused-function) # Only the plugin knows that a rule is used.
target_compile_definitions(ebb_scripted_sources PRIVATE WORKLOAD=polyfit HEADER="polyfit.h" EXPONENT=2 UNIT="" HAVE_CSTDDEF)
find_package(MPI REQUIRED COMPONENTS CXX)
target_include_directories(ebb_scripted_sources SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
target_compile_definitions(ebb_scripted_sources PRIVATE OMPI_SKIP_MPICXX)
set_source_files_properties(large/openmp.cpp benchmarks/large/main.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)
set_source_files_properties(benchmarks/adolc.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)
execute_process(
  COMMAND sed -E -f benchmarks/adolc.sed benchmarks/workloads/polyfit.h
  OUTPUT_FILE "${CMAKE_CURRENT_BINARY_DIR}/adolc_workload.h"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)

add_subdirectory(fuzz)
add_subdirectory(tensor)
