// Operations that pick one of two operands, element by element, with broadcasting.
#pragma once

#include <ebb/tensor/tensor.h>

#include <cstdint>

namespace ebb {
namespace detail {

/// `relu` is a maximum whose second operand is picked for its value when NaN, but is then not recorded as picked.
enum class Pick : std::uint8_t { minimum, maximum, relu };
enum class Operand : std::uint8_t { first, second };

/// Where `record` is given, it receives one bit for each element, saying which operand was picked.
template <class T>
Tensor<T> pick(Pick rule, const Tensor<T>& x, const Tensor<T>& y, Buffer* record = nullptr);

/// `v` where `operand` was picked, and zero elsewhere. `v` has the shape of the result that `record` came with.
template <class T>
Tensor<T> where_picked(Tensor<T> v, const Buffer& record, Operand operand);

}  // namespace detail

/// A tie picks `x`. A NaN beats any number.
template <class T>
Tensor<T> minimum(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::pick(detail::Pick::minimum, x, y);
}

template <class T>
Tensor<T> minimum(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return minimum(x, full({}, y));
}

template <class T>
Tensor<T> minimum(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return minimum(full({}, x), y);
}

/// A tie picks `x`. A NaN beats any number.
template <class T>
Tensor<T> maximum(const Tensor<T>& x, const Tensor<T>& y) {
  return detail::pick(detail::Pick::maximum, x, y);
}

template <class T>
Tensor<T> maximum(const Tensor<T>& x, detail::ScalarOf<T> y) {
  return maximum(x, full({}, y));
}

template <class T>
Tensor<T> maximum(detail::ScalarOf<T> x, const Tensor<T>& y) {
  return maximum(full({}, x), y);
}

/// The slope is 1 where `x > 0` and 0 elsewhere. A NaN propagates.
template <class T>
Tensor<T> relu(const Tensor<T>& x) {
  return detail::pick(detail::Pick::relu, zeros<T>({}), x);
}

}  // namespace ebb
