# Ebb inside another project, by FetchContent or add_subdirectory.
#
# The tool is a compiler, and must not be built with that project's flags, sanitizers, standard library or target. So it
# has a build tree of its own, which is laid out as an installation and is found as one.
set(tree "${PROJECT_BINARY_DIR}/tools")
set(generator "${CMAKE_GENERATOR}")
string(REPLACE " Multi-Config" "" generator "${generator}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
          "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${tree}" -G "${generator}" --log-level=WARNING
          "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
          "-DCMAKE_C_COMPILER=${EBB_LLVM_PREFIX}/bin/clang" "-DCMAKE_CXX_COMPILER=${EBB_CLANG}"
          "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}" "-DCMAKE_BUILD_TYPE=${EBB_BUILD_TYPE}"
          "-DEBB_CLANG_VERSION=${EBB_CLANG_MAJOR}" "-DEBB_TENSORS=${EBB_TENSORS}"
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
include("${tree}/lib/cmake/ebb/ebbConfig.cmake")

set(products "${tree}/bin/ebb" "${tree}/lib/ebb-plugin.so")
if(TARGET ebb::tensor)
  list(APPEND products "${tree}/lib/libebb_tensor.so")
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_custom_target(ebb_tools COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS
  "${CMAKE_COMMAND}" --build "${tree}" --parallel ${cores}
  BYPRODUCTS ${products} COMMENT "Building Ebb" USES_TERMINAL VERBATIM)
add_dependencies(ebb::ebb ebb_tools)
