// Lets compilers that do not run the plugin accept Ebb's attributes.
#pragma once

#include <ebb/detail/scoped_marks.h>  // Under any compiler, as `ebb export` copies only what Clang includes.

// __has_cpp_attribute is true exactly when the plugin is loaded, even under -E.
#if __has_cpp_attribute(ebb::differentiable)
#define EBB_PLUGIN 1
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-attributes"
// A rule is used by being there. This serves the scoped spelling too.
#define derivative_of(...) derivative_of, maybe_unused
#elif defined(__GNUC__)
// g++ can be told to ignore a vendor's attributes but not single unscoped ones, and silencing -Wattributes would hide
// the user's own typos. So the unscoped names become a standard attribute that means nothing here.
#ifdef __NVCC__
#pragma nv_diag_suppress 2803  // Likewise for its own front end.
#endif
#define differentiable maybe_unused
#define no_derivative __maybe_unused__
#define derivative_of(...) maybe_unused, gnu::unused
#endif

// Marks what CUDA device code also calls.
#if defined(__CUDACC__) || defined(__CUDA__)
#define EBB_CUDA 1
#define EBB_HOST_DEVICE __host__ __device__
#else
#define EBB_HOST_DEVICE
#endif
