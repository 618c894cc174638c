// Code between these two macros may test for NaN and infinity, although the program is compiled with -ffast-math. It
// calls the builtins, as the functions of <cmath> keep the program's flags.
#pragma once

#if defined(__clang__) && !defined(__CUDA_ARCH__)
#define EBB_BEGIN_IEEE _Pragma("float_control(precise, on, push)")
#define EBB_END_IEEE _Pragma("float_control(pop)")
#else
#define EBB_BEGIN_IEEE
#define EBB_END_IEEE
#endif
