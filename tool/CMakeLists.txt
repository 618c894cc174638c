find_package(LLVM ${EBB_CLANG_VERSION}.1 REQUIRED CONFIG HINTS "/usr/lib/llvm-${EBB_CLANG_VERSION}")
find_package(Clang REQUIRED CONFIG PATHS "${LLVM_INSTALL_PREFIX}" NO_DEFAULT_PATH)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_library(ebb_llvm INTERFACE)
target_include_directories(ebb_llvm INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(ebb_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_features(ebb_llvm INTERFACE cxx_std_20)
target_link_libraries(ebb_llvm INTERFACE LLVM)

# The IR and all that works on it. None of it knows Clang.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ir/*.cpp analysis/*.cpp transform/*.cpp emit/*.cpp)
add_library(ebb_core OBJECT ${core_sources})
target_link_libraries(ebb_core PUBLIC ebb_llvm)
target_precompile_headers(ebb_core PRIVATE <deque> <functional> <map> <llvm/ADT/APFloat.h> <llvm/ADT/APSInt.h>
  <llvm/ADT/DenseMap.h> <llvm/ADT/MapVector.h> <llvm/ADT/SetVector.h> <llvm/Support/Error.h>
  <llvm/Support/FormatVariadic.h>)

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(ebb_frontend OBJECT ${frontend_sources})
target_link_libraries(ebb_frontend PUBLIC ebb_llvm clang-cpp ebb_headers)
target_precompile_headers(ebb_frontend PRIVATE frontend/clang.h)

if(LLVM_VERSION_MAJOR LESS 22)
  target_precompile_headers(ebb_core PRIVATE compatibility.h)
endif()

add_library(ebb_plugin MODULE plugin/plugin.cpp)
target_link_libraries(ebb_plugin PRIVATE ebb_core ebb_frontend)
target_precompile_headers(ebb_plugin REUSE_FROM ebb_frontend)
set_target_properties(ebb_plugin PROPERTIES PREFIX "" OUTPUT_NAME ebb-plugin)

set(clang_program "${LLVM_TOOLS_BINARY_DIR}/clang++")
add_executable(ebb cli/main.cpp cli/assumptions.cpp cli/commands.cpp cli/generate.cpp cli/installation.cpp)
target_link_libraries(ebb PRIVATE ebb_core ebb_frontend)
target_compile_definitions(ebb PRIVATE EBB_VERSION_TEXT="${PROJECT_VERSION}"
  EBB_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

add_executable(ebb_wrapper cli/wrapper.cpp cli/installation.cpp)
target_link_libraries(ebb_wrapper PRIVATE ebb_llvm)
target_compile_definitions(ebb_wrapper PRIVATE EBB_CLANG="${clang_program}")
set_target_properties(ebb_wrapper PROPERTIES OUTPUT_NAME ebb++)
add_dependencies(ebb_wrapper ebb_plugin)
