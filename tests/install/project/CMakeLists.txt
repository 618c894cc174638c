# A user's project. It finds an installed Ebb, or fetches one from EBB_URL.
cmake_minimum_required(VERSION 3.25)
project(flight CXX)
add_compile_options(-Wall -Wextra -Werror)

if(EBB_URL)
  include(FetchContent)
  FetchContent_Declare(ebb GIT_REPOSITORY "${EBB_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(ebb)
else()
  find_package(ebb 0.2 REQUIRED)
endif()

add_library(drag STATIC drag.cpp)
set_source_files_properties(drag.cpp PROPERTIES COMPILE_DEFINITIONS EXPONENT=2)
ebb_differentiate(drag)

add_executable(flight main.cpp)
target_link_libraries(flight drag)
target_compile_definitions(flight PRIVATE "UNIT=\"watts per m/s\"")
target_precompile_headers(flight PRIVATE <ebb/ebb.h>)
ebb_differentiate(flight OPTIONS exact-order)
set_target_properties(flight PROPERTIES CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND};-E;env")

if(WITH_TENSORS)
  add_executable(tensors tensors.cpp)
  ebb_differentiate(tensors)
endif()
