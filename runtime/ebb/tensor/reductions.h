// Sums, means, minima and maxima over axes.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/tensor.h>

#include <cstddef>
#include <cstdint>

namespace ebb {

/// Whether reduced axes stay, with extent 1. Not a bare enum, as `{}` would convert to that and not to `Axes`.
struct KeepDims {
  enum class Choice : bool { no, yes };
  constexpr explicit KeepDims(Choice chosen) : choice(chosen) {}
  Choice choice;
};

inline constexpr KeepDims keep_dims{KeepDims::Choice::yes};
inline constexpr KeepDims drop_dims{KeepDims::Choice::no};

namespace detail {

enum class Fold : std::uint8_t { sum, min, max };

/// What the pullback of a minimum or maximum needs, in place of the input.
template <class T>
struct Ties {
  Buffer record;     ///< One bit for each input: whether it shares in its result.
  Tensor<T> counts;  ///< For each result, how many inputs share in it, or NaN.
};

template <class T>
Tensor<T> reduce(Fold fold, const Tensor<T>& x, const Axes& axes, KeepDims keep);

template <class T>
Tensor<T> reduce_with_ties(Fold fold, const Tensor<T>& x, const Axes& axes, KeepDims keep, Ties<T>& ties);

/// A tensor of shape `input` with each result's share at the inputs in `record`, and zero elsewhere.
template <class T>
Tensor<T> spread_over_ties(const Tensor<T>& shares, const Buffer& record, const Shape& input, const Axes& axes);

/// The transpose of broadcasting from `shape` to that of `v`.
template <class T>
Tensor<T> sum_to(Tensor<T> v, const Shape& shape);

[[no_derivative]] Shape reduced_shape(const char* operation, const Shape& input, const Axes& axes, KeepDims keep);

/// How many inputs go into each result.
[[no_derivative]] std::int64_t reduced_count(const char* operation, const Shape& input, const Axes& axes);

}  // namespace detail

template <class T>
Tensor<T> sum(const Tensor<T>& x, const Axes& axes, KeepDims keep = drop_dims) {
  return detail::reduce(detail::Fold::sum, x, axes, keep);
}

/// Ties share the derivative equally. A NaN makes the result NaN.
template <class T>
Tensor<T> min(const Tensor<T>& x, const Axes& axes, KeepDims keep = drop_dims) {
  return detail::reduce(detail::Fold::min, x, axes, keep);
}

/// Ties share the derivative equally. A NaN makes the result NaN.
template <class T>
Tensor<T> max(const Tensor<T>& x, const Axes& axes, KeepDims keep = drop_dims) {
  return detail::reduce(detail::Fold::max, x, axes, keep);
}

template <class T, IfFloating<T> = true>
Tensor<T> mean(const Tensor<T>& x, const Axes& axes, KeepDims keep = drop_dims) {
  const auto count = static_cast<T>(detail::reduced_count("mean", x.shape(), axes));
  return sum(x, axes, keep) / count;
}

// Over all axes.

template <class T>
Tensor<T> sum(const Tensor<T>& x, KeepDims keep = drop_dims) {
  return sum(x, detail::axis_range(0, x.rank()), keep);
}

template <class T>
Tensor<T> min(const Tensor<T>& x, KeepDims keep = drop_dims) {
  return min(x, detail::axis_range(0, x.rank()), keep);
}

template <class T>
Tensor<T> max(const Tensor<T>& x, KeepDims keep = drop_dims) {
  return max(x, detail::axis_range(0, x.rank()), keep);
}

template <class T, IfFloating<T> = true>
Tensor<T> mean(const Tensor<T>& x, KeepDims keep = drop_dims) {
  return mean(x, detail::axis_range(0, x.rank()), keep);
}

}  // namespace ebb
