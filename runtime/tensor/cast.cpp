#include <ebb/tensor/cast.h>

#include <algorithm>
#include <sstream>

#include "output.h"
#include "strided.h"

namespace ebb::detail {
namespace {

template <class To, class From, class Convert>
Tensor<To> convert_each(const Tensor<From>& x, const Convert& convert_one) {
  Output<To> output("cast", x.shape());
  To* target = output.data();
  for_each_range(output.size(), [&](std::int64_t begin, std::int64_t end) {
    std::transform(x.data() + begin, x.data() + end, target + begin, convert_one);
  });
  return output.finish();
}

[[noreturn]] void refuse_value(double value) {
  std::ostringstream text;
  text.precision(17);
  text << "the value " << value;
  throw ShapeError("cast", text.str(), "a number that fits int32_t");
}

}  // namespace

template <class To, class From>
Tensor<To> convert(const Tensor<From>& x, ElementType<To> /*to*/) {
  return convert_each<To>(x, [](From value) { return static_cast<To>(value); });
}

template <class From>
Tensor<std::int32_t> truncate(const Tensor<From>& x) {
  return convert_each<std::int32_t>(x, [](double value) {
    const bool fits = value > INT32_MIN - 1.0 && value < INT32_MAX + 1.0;
    if (!fits) refuse_value(value);
    return static_cast<std::int32_t>(value);
  });
}

template Tensor<float> convert(const Tensor<double>&, ElementType<float>);
template Tensor<float> convert(const Tensor<std::int32_t>&, ElementType<float>);
template Tensor<double> convert(const Tensor<float>&, ElementType<double>);
template Tensor<double> convert(const Tensor<std::int32_t>&, ElementType<double>);
template Tensor<std::int32_t> truncate(const Tensor<float>&);
template Tensor<std::int32_t> truncate(const Tensor<double>&);

}  // namespace ebb::detail
