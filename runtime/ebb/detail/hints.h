// What the runtime and generated code ask of the optimiser.
#pragma once

#define EBB_INLINE [[gnu::always_inline]] inline

// nvcc reads host code too, and warns of these.
#ifdef __NVCC__
#define EBB_UNROLL_PRAGMA(text)
#else
#define EBB_UNROLL_PRAGMA(text) _Pragma(text)
#endif
#define EBB_UNROLLED EBB_UNROLL_PRAGMA("GCC unroll 64")

// For loops in lanes, and over the few iterations that are left: more copies of them would only cost compile time.
#ifdef __clang__
#define EBB_AS_WRITTEN _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#else
#define EBB_AS_WRITTEN EBB_UNROLL_PRAGMA("GCC unroll 1")
#endif
