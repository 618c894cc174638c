cmake_minimum_required(VERSION 3.25)
project(ebb VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror)

set(EBB_CLANG_VERSION 22 CACHE STRING "The major version of Clang to build on: 22 or 19")
option(EBB_TENSORS "Build the tensor library" ON)

include(cmake/Headers.cmake)
if(EBB_TENSORS)
  add_subdirectory(runtime/tensor)
endif()
add_subdirectory(tool)

option(EBB_TESTS "Configure the tests, which the target tests/all builds" OFF)
if(EBB_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
