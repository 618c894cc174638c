// The derivatives of tensor arithmetic. An operand that was broadcast gets the sum over its copies.
#pragma once

#include <ebb/derivatives/tensor/closures.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/reductions.h>

#include <tuple>
#include <utility>
#include <vector>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::full)]] auto full_derivative(const Shape& shape, T value) {
  const auto fill = [shape](T element) { return full(shape, element); };
  return with_derivatives(fill(value), fill, [shape](const Tensor<T>& v) {
    ebb::detail::check_cotangent("full", v.shape(), shape);
    return sum(v).item();
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::detail::from_values)]] auto from_values_derivative(const Shape& shape,
                                                                        const std::vector<T>& values) {
  const auto make = [shape](const std::vector<T>& elements) { return ebb::detail::from_values(shape, elements); };
  return with_derivatives(make(values), make, [shape](const Tensor<T>& v) {
    ebb::detail::check_cotangent("Tensor", v.shape(), shape);
    return std::vector<T>(v.data(), v.data() + v.size());
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator-)]] auto negate_derivative(const Tensor<T>& x) {
  return with_diagonal(-x, [shape = x.shape()](const Tensor<T>& v) {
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
  auto differential = [z = z.shape()](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    return sum_of_wanted(wanted, z, [&] { return dx; }, [&] { return dy; });
  };
  return with_derivatives(std::move(z), differential, pullback);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::operator-)]] auto subtract_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = x - y;
  auto pullback = [x = x.shape(), y = y.shape(), z = z.shape()](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("operator-", v.shape(), z);
    return std::tuple{wanted[0] ? ebb::detail::sum_to(v, x) : Tensor<T>(),
                      wanted[1] ? -ebb::detail::sum_to(v, y) : Tensor<T>()};
  };
  auto differential = [z = z.shape()](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    return sum_of_wanted(wanted, z, [&] { return dx; }, [&] { return -dy; });
  };
  return with_derivatives(std::move(z), differential, pullback);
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
  auto differential = [x = x, y = y, z = z.shape()](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    return sum_of_wanted(
        wanted, z, [&] { return ebb::detail::chain_multiply(dx, y); },
        [&] { return ebb::detail::chain_multiply(dy, x); });
  };
  return with_derivatives(std::move(z), std::move(differential), std::move(pullback));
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
  auto differential = [y = y, z](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    return ebb::detail::chain_divide(
        sum_of_wanted(wanted, z.shape(), [&] { return dx; }, [&] { return -ebb::detail::chain_multiply(dy, z); }), y);
  };
  return with_derivatives(std::move(z), std::move(differential), std::move(pullback));
}

// dx = v y x^(y - 1), which is 0 where y is;  dy = v z log x, which is 0 where z is
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::pow)]] auto pow_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  Tensor<T> z = pow(x, y);
  const auto through = [x = x, y = y, z](const Tensor<T>& v, bool by_base) {
    return ebb::detail::chain_multiply(
        v, by_base ? ebb::detail::chain_multiply(y, pow(x, y - T{1})) : ebb::detail::chain_multiply(z, log(x)));
  };
  auto differential = [through, z = z.shape()](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    return sum_of_wanted(wanted, z, [&] { return through(dx, true); }, [&] { return through(dy, false); });
  };
  auto pullback = [through, x = x.shape(), y = y.shape(), z = z.shape()](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("pow", v.shape(), z);
    return std::tuple{wanted[0] ? ebb::detail::sum_to(through(v, true), x) : Tensor<T>(),
                      wanted[1] ? ebb::detail::sum_to(through(v, false), y) : Tensor<T>()};
  };
  return with_derivatives(std::move(z), std::move(differential), std::move(pullback));
}

}  // namespace ebb::derivatives
