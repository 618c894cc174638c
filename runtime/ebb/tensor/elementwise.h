// Arithmetic and mathematical functions, element by element. Two operands broadcast as in NumPy.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/tensor.h>

#include <cstdint>
#include <utility>

namespace ebb {
namespace detail {

enum class Unary : std::uint8_t { negate, abs, sign, sqrt, exp, log, tanh, sigmoid, sin, cos };

/// The `chain_` operations give exactly zero where the first operand is zero, whatever the second is.
enum class Binary : std::uint8_t { add, subtract, multiply, divide, pow, chain_multiply, chain_divide };

template <class T>
Tensor<T> map(Unary operation, const Tensor<T>& x);

/// Reuses the elements of `result` where it can. `result` may be an operand.
template <class T>
void map_into(Tensor<T>& result, Binary operation, const Tensor<T>& x, const Tensor<T>& y);

template <class T>
Tensor<T> map(Binary operation, const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> result;
  map_into(result, operation, x, y);
  return result;
}

/// `v * partial`, and zero where `v` is.
template <class T>
Tensor<T> chain_multiply(Tensor<T> v, const Tensor<T>& partial) {
  map_into(v, Binary::chain_multiply, v, partial);
  return v;
}

/// `v / divisor`, and zero where `v` is.
template <class T>
Tensor<T> chain_divide(Tensor<T> v, const Tensor<T>& divisor) {
  map_into(v, Binary::chain_divide, v, divisor);
  return v;
}

/// `sum += scale * term` for equal shapes, in place unless `sum` shares its elements. A null tensor counts as zeros.
template <class T>
void add_scaled(Tensor<T>& sum, T scale, const Tensor<T>& term);

}  // namespace detail

// Primitives. Integers wrap around, and their division truncates and refuses a zero divisor.

template <class T>
Tensor<T> operator+(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::map(detail::Binary::add, x, y);
}

template <class T>
Tensor<T> operator-(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::map(detail::Binary::subtract, x, y);
}

template <class T>
Tensor<T> operator*(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::map(detail::Binary::multiply, x, y);
}

template <class T>
Tensor<T> operator/(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::map(detail::Binary::divide, x, y);
}

template <class T, IfFloating<T> = true>
Tensor<T> pow(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::map(detail::Binary::pow, x, y);
}

template <class T>
Tensor<T> operator-(const Tensor<T>& x) {
  return detail::map(detail::Unary::negate, x);
}

template <class T>
Tensor<T> abs(const Tensor<T>& x) {
  return detail::map(detail::Unary::abs, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> sqrt(const Tensor<T>& x) {
  return detail::map(detail::Unary::sqrt, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> exp(const Tensor<T>& x) {
  return detail::map(detail::Unary::exp, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> log(const Tensor<T>& x) {
  return detail::map(detail::Unary::log, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> tanh(const Tensor<T>& x) {
  return detail::map(detail::Unary::tanh, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> sigmoid(const Tensor<T>& x) {
  return detail::map(detail::Unary::sigmoid, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> sin(const Tensor<T>& x) {
  return detail::map(detail::Unary::sin, x);
}

template <class T, IfFloating<T> = true>
Tensor<T> cos(const Tensor<T>& x) {
  return detail::map(detail::Unary::cos, x);
}

// A scalar operand is a tensor of rank 0.

template <class T>
Tensor<T> operator+(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return x + full({}, y);
}

template <class T>
Tensor<T> operator+(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return full({}, x) + y;
}

template <class T>
Tensor<T> operator-(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return x - full({}, y);
}

template <class T>
Tensor<T> operator-(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return full({}, x) - y;
}

template <class T>
Tensor<T> operator*(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return x * full({}, y);
}

template <class T>
Tensor<T> operator*(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return full({}, x) * y;
}

template <class T>
Tensor<T> operator/(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return x / full({}, y);
}

template <class T>
Tensor<T> operator/(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return full({}, x) / y;
}

template <class T, IfFloating<T> = true>
Tensor<T> pow(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return pow(x, full({}, y));
}

template <class T, IfFloating<T> = true>
Tensor<T> pow(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return pow(full({}, x), y);
}

}  // namespace ebb
