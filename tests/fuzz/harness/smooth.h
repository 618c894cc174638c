// Smooth functions that are written with short cuts, kinks and solvers. The oracle has each in closed form.
#pragma once

#include <algorithm>
#include <cmath>

#include "dual.h"

namespace fuzz::math {

template <class R>
R skipping_product(R a, R b) {
  if (a == 0 || b == 0) return 0;
  return a == 1 ? b : a * b;
}
inline Dual skipping_product(Dual a, Dual b) { return a * b; }

template <class R>
void add_unless_zero(R* sums, R weight, const R* terms) {
  if (weight == 0) return;
  for (int i = 0; i < 8; ++i) sums[i] += weight * terms[i];
}
inline void add_unless_zero(Dual* sums, Dual weight, const Dual* terms) {
  for (int i = 0; i < 8; ++i) sums[i] += weight * terms[i];
}

template <class R>
void set_if_changed(R& kept, R value) {
  if (value != kept) kept = value;
}
inline void set_if_changed(Dual& kept, Dual value) { kept = value; }

template <class R>
R log_add_exp(R a, R b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}
inline Dual log_add_exp(Dual a, Dual b) { return b + log1p(exp(a - b)); }

template <class R>
R squared_gap(R a, R b) {
  const R gap = std::abs(a - b);
  return gap * gap;
}
inline Dual squared_gap(Dual a, Dual b) { return (a - b) * (a - b); }

template <class R>
R signed_size(R a) {
  return static_cast<R>(static_cast<int>(0 < a) - static_cast<int>(a < 0)) * std::abs(a);
}
inline Dual signed_size(Dual a) { return a; }

template <class R>
R by_sign_bit(R a) {
  return std::copysign(R(1), a) * std::abs(a);
}
inline Dual by_sign_bit(Dual a) { return a; }

/// Solves 2 y = a, from zero.
template <class R>
R solved_half(R a) {
  R y = 0;
  for (int i = 0; i < 40 && std::abs(2 * y - a) > R(1e-30); ++i) y -= (2 * y - a) / 2;
  return y;
}
inline Dual solved_half(Dual a) { return a * Dual(0.5); }

}  // namespace fuzz::math
