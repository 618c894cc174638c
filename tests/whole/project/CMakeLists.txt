# A C library and a C++ one that know nothing of Ebb, under a program that differentiates through both.
cmake_minimum_required(VERSION 3.25)
project(whole C CXX)
find_package(ebb REQUIRED)
add_compile_options(-Wall -Wextra -Werror)

add_library(numerics STATIC solvers.c language.c)
set_target_properties(numerics PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_link_libraries(numerics PRIVATE m)

add_library(models STATIC springs.cpp dampers.cpp)
set_target_properties(models PROPERTIES CXX_STANDARD 14)
target_link_libraries(models PUBLIC $<BUILD_INTERFACE:numerics>)
add_library(whole::models ALIAS models)

add_executable(app main.cpp)
ebb_differentiate(app WHOLE_PROGRAM)
target_link_libraries(app PRIVATE whole::models)
