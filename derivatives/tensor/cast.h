// The derivative of a cast between floating types: the cotangent is cast back.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/cast.h>

namespace ebb::derivatives {

template <class To, class From, IfFloating<To> = true, IfFloating<From> = true>
[[derivative_of(ebb::detail::convert)]] auto convert_derivative(const Tensor<From>& x,
                                                                ebb::detail::ElementType<To> to) {
  const auto convert = [to](const Tensor<From>& input) { return ebb::detail::convert(input, to); };
  return with_derivatives(convert(x), convert, [shape = x.shape()](const Tensor<To>& v) {
    ebb::detail::check_cotangent("cast", v.shape(), shape);
    return cast<From>(v);
  });
}

}  // namespace ebb::derivatives
