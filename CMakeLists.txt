cmake_minimum_required(VERSION 3.25)
project(ebb VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror)

include(cmake/Headers.cmake)
add_subdirectory(runtime/tensor)
add_subdirectory(tool)

option(EBB_TESTS "Configure the tests, which the target tests/all builds" OFF)
if(EBB_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
