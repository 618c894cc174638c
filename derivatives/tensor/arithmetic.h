// The derivatives of tensor arithmetic. An operand that was broadcast gets the sum over its copies.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/reductions.h>

#include <tuple>
#include <utility>
#include <vector>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::full)]] auto full_derivative(const Shape& shape, T value) {
  return with_pullback(full(shape, value), [shape](const Tensor<T>& v) {
    ebb::detail::check_cotangent("full", v.shape(), shape);
    return sum(v).item();
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::detail::from_values)]] auto from_values_derivative(const Shape& shape,
                                                                        const std::vector<T>& values) {
  return with_pullback(ebb::detail::from_values(shape, values), [shape](const Tensor<T>& v) {
    ebb::detail::check_cotangent("Tensor", v.shape(), shape);
    return std::vector<T>(v.data(), v.data() + v.size());
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator-)]] auto negate_derivative(const Tensor<T>& x) {
  return with_pullback(-x, [shape = x.shape()](const Tensor<T>& v) {
    ebb::detail::check_cotangent("operator-", v.shape(), shape);
    return -v;
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator+)]] auto add_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = x + y;
  auto pullback = [x = x.shape(), y = y.shape(), z = z.shape()](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("operator+", v.shape(), z);
    return std::tuple{wanted[0] ? ebb::detail::sum_to(v, x) : Tensor<T>(),
                      wanted[1] ? ebb::detail::sum_to(v, y) : Tensor<T>()};
  };
  return with_pullback(std::move(z), pullback);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator-)]] auto subtract_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = x - y;
  auto pullback = [x = x.shape(), y = y.shape(), z = z.shape()](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("operator-", v.shape(), z);
    return std::tuple{wanted[0] ? ebb::detail::sum_to(v, x) : Tensor<T>(),
                      wanted[1] ? -ebb::detail::sum_to(v, y) : Tensor<T>()};
  };
  return with_pullback(std::move(z), pullback);
}

// dx = v y;  dy = v x
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator*)]] auto multiply_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = x * y;
  auto pullback = [x = x, y = y, z = z.shape()](Tensor<T> v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("operator*", v.shape(), z);
    Tensor<T> dy = wanted[1] ? ebb::detail::sum_to(ebb::detail::chain_multiply(v, x), y.shape()) : Tensor<T>();
    Tensor<T> dx =
        wanted[0] ? ebb::detail::sum_to(ebb::detail::chain_multiply(std::move(v), y), x.shape()) : Tensor<T>();
    return std::tuple{std::move(dx), std::move(dy)};
  };
  return with_pullback(std::move(z), std::move(pullback));
}

// dx = v / y;  dy = -(v / y) z
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator/)]] auto divide_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = x / y;
  auto pullback = [x = x.shape(), y = y, z](Tensor<T> v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("operator/", v.shape(), z.shape());
    Tensor<T> quotient = ebb::detail::chain_divide(std::move(v), y);
    Tensor<T> dy = wanted[1] ? -ebb::detail::sum_to(ebb::detail::chain_multiply(quotient, z), y.shape()) : Tensor<T>();
    Tensor<T> dx = wanted[0] ? ebb::detail::sum_to(std::move(quotient), x) : Tensor<T>();
    return std::tuple{std::move(dx), std::move(dy)};
  };
  return with_pullback(std::move(z), std::move(pullback));
}

// dx = v y x^(y - 1), which is 0 where y is;  dy = v z log x, which is 0 where z is
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::pow)]] auto pow_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = pow(x, y);
  auto pullback = [x = x, y = y, z](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("pow", v.shape(), z.shape());
    const auto through = [&v](const Tensor<T>& factor, const Tensor<T>& rest, const Shape& operand) {
      return ebb::detail::sum_to(ebb::detail::chain_multiply(v, ebb::detail::chain_multiply(factor, rest)), operand);
    };
    return std::tuple{wanted[0] ? through(y, pow(x, y - T{1}), x.shape()) : Tensor<T>(),
                      wanted[1] ? through(z, log(x), y.shape()) : Tensor<T>()};
  };
  return with_pullback(std::move(z), std::move(pullback));
}

}  // namespace ebb::derivatives
