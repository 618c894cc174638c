find_package(hwy 1.0.3 QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)

# OpenBLAS's OpenMP build shares our threads, and stays on one inside our parallel loops. Its pthread build would
# fight them, and Debian's serial build is not safe to call from two threads.
find_library(EBB_OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp)
find_path(EBB_OPENBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas-openmp openblas)

# oneDNN's own CMake package would ask for OpenCL's headers, which we have no use for.
find_library(EBB_DNNL_LIBRARY dnnl)
find_path(EBB_DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp)

if(NOT (hwy_FOUND AND OpenMP_FOUND AND EBB_OPENBLAS_LIBRARY AND EBB_OPENBLAS_INCLUDE_DIR AND EBB_DNNL_LIBRARY
        AND EBB_DNNL_INCLUDE_DIR))
  set(needs "Highway, OpenMP, OpenBLAS and oneDNN: on Debian, libhwy-dev, libomp-${EBB_CLANG_MAJOR}-dev, "
            "libopenblas-openmp-dev and libdnnl-dev")
  if(NOT EBB_TENSORS STREQUAL "AUTO")
    message(FATAL_ERROR "The tensor library needs " ${needs} ". To build without it, set EBB_TENSORS to OFF.")
  endif()
  message(STATUS "Building without the tensor library, which needs " ${needs})
  return()
endif()

# A function, so that the tests can build the same library with sanitizers.
function(ebb_add_tensor_library name)
  set(sources
      buffer.cpp cast.cpp conv.cpp copy.cpp direct_conv.cpp elementwise.cpp folds.cpp layout.cpp losses.cpp matmul.cpp
      parallel.cpp patches.cpp pieces.cpp pooling.cpp reductions.cpp selection.cpp shapes.cpp strided.cpp tensor.cpp
      windows.cpp)
  list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/")
  add_library(${name} SHARED ${sources})
  set_target_properties(${name} PROPERTIES VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  target_include_directories(${name} SYSTEM PRIVATE "${EBB_OPENBLAS_INCLUDE_DIR}" "${EBB_DNNL_INCLUDE_DIR}")
  # On x86 this leaves AVX-512, AVX2 and portable code. The kernels keep vectors in arrays, so need a fixed width.
  target_compile_definitions(${name} PRIVATE
      "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
  # OpenMP comes first, so that OpenBLAS and oneDNN bind to the same runtime.
  target_link_libraries(${name} PUBLIC ebb_headers
                        PRIVATE OpenMP::OpenMP_CXX hwy::hwy "${EBB_OPENBLAS_LIBRARY}" "${EBB_DNNL_LIBRARY}")
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()

ebb_add_tensor_library(ebb_tensor)
set_target_properties(ebb_tensor PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
# Unoptimised Highway is unusably slow, so the kernels are optimised in every build type.
target_compile_options(ebb_tensor PRIVATE -O2)
configure_file(ebb-tensor.cfg "${PROJECT_BINARY_DIR}/lib/ebb-tensor.cfg" COPYONLY)
install(TARGETS ebb_tensor LIBRARY DESTINATION lib)
install(FILES ebb-tensor.cfg DESTINATION lib)
