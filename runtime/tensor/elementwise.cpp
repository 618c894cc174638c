#include <ebb/tensor/elementwise.h>

#include <array>
#include <cmath>
#include <limits>

#include "output.h"
#include "shapes.h"
#include "strided.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "elementwise.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "dispatch.h"
#include "lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

/// Highway's functions hold only on a range. This takes the lanes of `x` outside `[low, high]`, and NaN, to `exact`.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> within(D d, hn::Vec<D> x, T low, T high, hn::Vec<D> fast, T (*exact)(T)) {
  if (HWY_LIKELY(hn::AllTrue(d, hn::And(hn::Ge(x, hn::Set(d, low)), hn::Le(x, hn::Set(d, high)))))) return fast;
  std::array<T, lanes<D>> inputs{};
  std::array<T, lanes<D>> results{};
  hn::StoreU(x, d, inputs.data());
  hn::StoreU(fast, d, results.data());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const bool inside = inputs[i] >= low && inputs[i] <= high;
    if (!inside) results[i] = exact(inputs[i]);
  }
  return hn::LoadU(d, results.data());
}

template <Unary Operation, class D>
HWY_INLINE hn::Vec<D> evaluate(D d, hn::Vec<D> x) {
  using T = hn::TFromD<D>;
  [[maybe_unused]] const auto one = hn::Set(d, T{1});
  if constexpr (Operation == Unary::negate) {
    return hn::Neg(x);
  } else if constexpr (Operation == Unary::abs) {
    return hn::Abs(x);
  } else if constexpr (Operation == Unary::sign) {
    return hn::IfThenElse(hn::Gt(hn::Abs(x), hn::Zero(d)), hn::CopySign(one, x), x);
  } else if constexpr (Operation == Unary::sqrt) {
    return hn::Sqrt(x);
  } else if constexpr (Operation == Unary::exp) {
    constexpr T limit = sizeof(T) == 4 ? 87 : 700;
    return within(d, x, -limit, limit, hn::Exp(d, x), +[](T value) { return std::exp(value); });
  } else if constexpr (Operation == Unary::log) {
    using Limits = std::numeric_limits<T>;
    return within(d, x, Limits::min(), Limits::max(), hn::Log(d, x), +[](T value) { return std::log(value); });
  } else if constexpr (Operation == Unary::tanh) {
    return within(d, x, T{-40}, T{40}, hn::Tanh(d, x), +[](T value) { return std::tanh(value); });
  } else if constexpr (Operation == Unary::sigmoid) {
    return hn::Div(one, hn::Add(one, evaluate<Unary::exp>(d, hn::Neg(x))));
  } else if constexpr (Operation == Unary::sin) {
    return within(d, x, T{-1000}, T{1000}, hn::Sin(d, x), +[](T value) { return std::sin(value); });
  } else {
    return within(d, x, T{-1000}, T{1000}, hn::Cos(d, x), +[](T value) { return std::cos(value); });
  }
}

template <Unary Operation, class T>
void apply(const T* x, Sink<T> y, std::int64_t count) {
  write_each(y, count, [=](auto d, std::int64_t i) { return evaluate<Operation>(d, hn::LoadU(d, x + i)); });
}

/// The operations past `abs` are offered only for floating types.
template <class T>
void unary_kernel(Unary operation, const T* x, Sink<T> y, std::int64_t count) {
  if constexpr (std::is_integral_v<T>) {
    return operation == Unary::negate ? apply<Unary::negate>(x, y, count) : apply<Unary::abs>(x, y, count);
  } else {
    switch (operation) {
      case Unary::negate: return apply<Unary::negate>(x, y, count);
      case Unary::abs: return apply<Unary::abs>(x, y, count);
      case Unary::sign: return apply<Unary::sign>(x, y, count);
      case Unary::sqrt: return apply<Unary::sqrt>(x, y, count);
      case Unary::exp: return apply<Unary::exp>(x, y, count);
      case Unary::log: return apply<Unary::log>(x, y, count);
      case Unary::tanh: return apply<Unary::tanh>(x, y, count);
      case Unary::sigmoid: return apply<Unary::sigmoid>(x, y, count);
      case Unary::sin: return apply<Unary::sin>(x, y, count);
      case Unary::cos: return apply<Unary::cos>(x, y, count);
    }
  }
}

template <class V>
HWY_INLINE V quotient(V x, V y) {
  if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    const hn::DFromV<V> d;
    std::array<std::int32_t, lanes<decltype(d)>> dividends{};
    std::array<std::int32_t, lanes<decltype(d)>> divisors{};
    hn::StoreU(x, d, dividends.data());
    hn::StoreU(y, d, divisors.data());
    for (std::size_t i = 0; i < dividends.size(); ++i) {
      if (divisors[i] == 0) throw ShapeError("operator/", "an integer divisor of 0", "divisors other than 0");
      // In 64 bits, INT32_MIN / -1 wraps like the other operations, where it would otherwise trap.
      dividends[i] = static_cast<std::int32_t>(std::int64_t{dividends[i]} / divisors[i]);
    }
    return hn::LoadU(d, dividends.data());
  } else {
    return hn::Div(x, y);
  }
}

template <class V>
HWY_INLINE V unless_zero(V cotangent, V result) {
  return hn::IfThenZeroElse(hn::Eq(cotangent, hn::Zero(hn::DFromV<V>())), result);
}

template <class T, class Combine>
void combine_each(const T* x, const T* y, Sink<T> z, std::int64_t count, Combine combine) {
  write_each(z, count, [=](auto d, std::int64_t i) { return combine(hn::LoadU(d, x + i), hn::LoadU(d, y + i)); });
}

template <class T>
void binary_kernel(Binary operation, const T* x, const T* y, Sink<T> z, std::int64_t count) {
  const auto each = [=](auto combine) { combine_each(x, y, z, count, combine); };
  switch (operation) {
    case Binary::add: return each([](auto a, auto b) { return hn::Add(a, b); });
    case Binary::subtract: return each([](auto a, auto b) { return hn::Sub(a, b); });
    case Binary::multiply: return each([](auto a, auto b) { return hn::Mul(a, b); });
    case Binary::divide: return each([](auto a, auto b) { return quotient(a, b); });
    case Binary::chain_multiply: return each([](auto a, auto b) { return unless_zero(a, hn::Mul(a, b)); });
    case Binary::chain_divide: return each([](auto a, auto b) { return unless_zero(a, quotient(a, b)); });
    case Binary::pow:
      for (std::int64_t i = 0; i < count; ++i) z.elements[i] = static_cast<T>(std::pow(x[i], y[i]));
      return;
  }
}

template <class T>
void add_scaled_kernel(const T* sum, T scale, const T* term, Sink<T> result, std::int64_t count) {
  combine_each(sum, term, result, count,
               [scale](auto a, auto b) { return hn::MulAdd(hn::Set(hn::DFromV<decltype(a)>(), scale), b, a); });
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {
namespace {

const char* name(Binary operation) {
  switch (operation) {
    case Binary::add: return "operator+";
    case Binary::subtract: return "operator-";
    case Binary::multiply:
    case Binary::chain_multiply: return "operator*";
    case Binary::divide:
    case Binary::chain_divide: return "operator/";
    case Binary::pow: break;
  }
  return "pow";
}

}  // namespace

template <class T>
Tensor<T> map(Unary operation, const Tensor<T>& x) {
  Output<T> output("map", x.shape());
  const Sink<T> sink = output.sink(x.size());
  const auto kernel = EBB_DISPATCH(unary_kernel<T>);
  for_each_range(output.size(), [&](std::int64_t begin, std::int64_t end) {
    kernel(operation, x.data() + begin, sink + begin, end - begin);
  });
  return output.finish();
}

template <class T>
void map_into(Tensor<T>& result, Binary operation, const Tensor<T>& x, const Tensor<T>& y) {
  const Shape shape = broadcast_shapes(name(operation), x.shape(), y.shape());
  const auto kernel = EBB_DISPATCH(binary_kernel<T>);
  overwrite(name(operation), result, shape, [&](Sink<T> sink) {
    for_each_block(x, y, shape, [&](const T* xs, const T* ys, std::int64_t begin, std::int64_t count) {
      kernel(operation, xs, ys, sink + begin, count);
    });
  });
}

template <class T>
void add_scaled(Tensor<T>& sum, T scale, const Tensor<T>& term) {
  if (term.is_null()) return;
  if (sum.is_null()) {
    sum = scale == 1 ? term : term * scale;
    return;
  }
  check_same_shape("add_scaled", sum.shape(), term.shape());
  const auto kernel = EBB_DISPATCH(add_scaled_kernel<T>);
  overwrite("add_scaled", sum, term.shape(), [&](Sink<T> sink) {
    for_each_block(sum, term, term.shape(), [&](const T* sums, const T* terms, std::int64_t begin, std::int64_t count) {
      kernel(sums, scale, terms, sink + begin, count);
    });
  });
}

template Tensor<float> map(Unary, const Tensor<float>&);
template Tensor<double> map(Unary, const Tensor<double>&);
template Tensor<std::int32_t> map(Unary, const Tensor<std::int32_t>&);
template void map_into(Tensor<float>&, Binary, const Tensor<float>&, const Tensor<float>&);
template void map_into(Tensor<double>&, Binary, const Tensor<double>&, const Tensor<double>&);
template void map_into(Tensor<std::int32_t>&, Binary, const Tensor<std::int32_t>&, const Tensor<std::int32_t>&);
template void add_scaled(Tensor<float>&, float, const Tensor<float>&);
template void add_scaled(Tensor<double>&, double, const Tensor<double>&);

}  // namespace ebb::detail
#endif
