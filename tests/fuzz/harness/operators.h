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

}  // namespace fuzz
