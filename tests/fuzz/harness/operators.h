// The ways in which a random program is differentiated. Each leaves the shadows as ebb::reverse does.
#pragma once

#include <ebb/ebb.h>

#include "program.h"

namespace fuzz {

namespace math {
using ebb::without_derivative;  // NOLINT(misc-unused-using-decls)
}

template <auto F, class R>
R in_place(const Call<R>& call) {
  return ebb::reverse<F>(ebb::seed(call.seed), ebb::active(call.x, call.dx, kLength),
                         ebb::active(call.y, call.dy, kLength), call.s, call.d, call.k, call.n, call.m);
}

template <class R>
using Area = std::array<R, kLength>;

/// The scalar whose gradient ebb::reverse would give. The program's own result is left in `result`.
template <auto F, class R>
R objective(const Area<R>& x, Area<R> y, R* s, const R* d, const int* k, int n, int m, const R* seed, const R* weights,
            R* result) {
  const R value = F(x.data(), y.data(), s, d, k, n, m);
  *result = ebb::without_derivative(value);
  R sum = *seed * value;
  for (std::size_t i = 0; i < kLength; ++i) sum += weights[i] * y.data()[i];
  return sum;
}

template <auto F, class R>
R by_pullback(const Call<R>& call) {
  Area<R> x;
  Area<R> y;
  std::copy_n(call.x, kLength, x.begin());
  std::copy_n(call.y, kLength, y.begin());
  R result = 0;
  const auto pullback = ebb::value_with_pullback<objective<F, R>>(x, y, call.s, call.d, call.k, call.n, call.m,
                                                                  &call.seed, call.dy, &result)
                            .second;
  // A pullback owns what it needs, and gives the same answer each time.
  x.fill(0);
  y.fill(0);
  std::fill_n(call.dy, kLength, R(0));
  call.disturb();
  for (const R share : {R(0.25), R(0.75)}) {
    const auto [dx, dy] = pullback(share);
    for (std::size_t i = 0; i < kLength; ++i) {
      call.dx[i] += dx[i];
      call.dy[i] += dy[i];
    }
  }
  call.disturb();
  return result;
}

template <auto F, class R>
R forward(const Call<R>& call) {
  std::copy_n(call.vx, kLength, call.dx);
  std::copy_n(call.vy, kLength, call.dy);
  const auto [value, tangent] =
      ebb::forward<F>(ebb::active(call.x, call.dx, kLength), ebb::active(call.y, call.dy, kLength), call.s, call.d,
                      call.k, call.n, call.m);
  *call.tangent = tangent;
  return value;
}

// The next two are differentiated again. `z` is x and then y, and `v` the direction.

template <class R>
using Both = std::array<Area<R>, 2>;

template <auto F, class R>
R slope_along(const Both<R>& z, const Both<R>& v, R* s, const R* d, const int* k, int n, int m, const R* seed,
              const R* weights, R* result) {
  Area<R> dy = v[1];
  return ebb::forward<objective<F, R>>(ebb::active(z[0], v[0]), ebb::active(z[1], dy), s, d, k, n, m, seed, weights,
                                       result)
      .second;
}

template <auto F, class R>
Both<R> gradient_at(const Both<R>& z, R* s, const R* d, const int* k, int n, int m, const R* seed, const R* weights,
                    R* result) {
  Both<R> gradient{};
  ebb::reverse<objective<F, R>>(ebb::active(z[0], gradient[0]), ebb::active(z[1], gradient[1]), s, d, k, n, m, seed,
                                weights, result);
  return gradient;
}

template <Check C, auto F, class R>
R second_order(const Call<R>& call) {
  Both<R> z;
  Both<R> v;
  std::copy_n(call.x, kLength, z[0].begin());
  std::copy_n(call.y, kLength, z[1].begin());
  std::copy_n(call.vx, kLength, v[0].begin());
  std::copy_n(call.vy, kLength, v[1].begin());
  R result = 0;
  const auto with_rest = [&](auto take) {
    return take(call.s, call.d, call.k, call.n, call.m, &call.seed, call.dy, &result);
  };
  Both<R> product{};
  if constexpr (C == Check::ForwardOverForward) {
    const Both<R> same = v;
    *call.tangent = with_rest(
        [&](auto... rest) { return ebb::forward<slope_along<F, R>>(ebb::active(z, same), v, rest...).second; });
  } else if constexpr (C == Check::ForwardOverReverse) {
    product =
        with_rest([&](auto... rest) { return ebb::forward<gradient_at<F, R>>(ebb::active(z, v), rest...).second; });
  } else if constexpr (C == Check::ReverseOverForward) {
    product = with_rest([&](auto... rest) { return ebb::gradient<slope_along<F, R>>(ebb::wrt(z), v, rest...); });
  } else {
    product =
        with_rest([&](auto... rest) { return ebb::value_with_pullback<gradient_at<F, R>>(z, rest...).second(v); });
  }
  std::copy_n(product[0].begin(), kLength, call.dx);
  std::copy_n(product[1].begin(), kLength, call.dy);
  return result;
}

template <auto F, class R, Check C>
Build<R> reversed_and(Globals<R> globals) {
  Build<R> build{in_place<F, R>, globals, false, C};
  if constexpr (C == Check::Forward)
    build.run_check = forward<F, R>;
  else if constexpr (C != Check::None)
    build.run_check = second_order<C, F, R>;
  return build;
}

}  // namespace fuzz
