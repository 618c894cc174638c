// Derivatives for CUDA's own mathematical functions. The tool includes this at the end of any CUDA file.
#pragma once

#include <ebb/rule.h>

#include <cmath>

// Only the tool reads them, and it does so as Clang.
#ifdef __clang__
namespace ebb::derivatives::cuda {

// `function` has the derivative `slope`, in terms of its argument `x` and its value `y`. The rules for the standard
// functions also serve CUDA's overloads of them.
#define EBB_CUDA_RULE(function, T, slope)                                                    \
  [[derivative_of(::function)]] __host__ __device__ inline auto function##_derivative(T x) { \
    const T y = ::function(x);                                                               \
    return with_pullback(y, [partial = static_cast<T>(slope)](T v) { return v * partial; }); \
  }

EBB_CUDA_RULE(rsqrt, double, -y * y * y / 2)
EBB_CUDA_RULE(rsqrt, float, -y * y * y / 2)
EBB_CUDA_RULE(rsqrtf, float, -y * y * y / 2)
EBB_CUDA_RULE(rcbrt, double, -y / (3 * x))
EBB_CUDA_RULE(rcbrtf, float, -y / (3 * x))
EBB_CUDA_RULE(__expf, float, y)
EBB_CUDA_RULE(__logf, float, 1 / x)
EBB_CUDA_RULE(__sinf, float, __cosf(x))
EBB_CUDA_RULE(__cosf, float, -__sinf(x))

#undef EBB_CUDA_RULE

template <class T, IfFloating<T> = true>
[[derivative_of(::pow)]] __host__ __device__ auto integer_power_derivative(T x, int n) {
  return with_pullback(static_cast<T>(::pow(x, n)),
                       [x, n](T v) { return v * static_cast<T>(n * ::pow(x, n != 0 ? n - 1 : 0)); });
}

}  // namespace ebb::derivatives::cuda
#endif
