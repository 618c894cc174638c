#include <ebb/tensor/layout.h>
#include <ebb/tensor/reductions.h>

#include <bitset>
#include <limits>

#include "folds.h"
#include "output.h"
#include "shapes.h"

namespace ebb::detail {
namespace {

const char* name(Fold fold) {
  if (fold == Fold::sum) return "sum";
  return fold == Fold::min ? "min" : "max";
}

/// The result over no elements.
template <class T>
T identity(Fold fold) {
  using Limits = std::numeric_limits<T>;
  if (fold == Fold::sum) return 0;
  if constexpr (Limits::has_infinity) return fold == Fold::min ? Limits::infinity() : -Limits::infinity();
  return fold == Fold::min ? Limits::max() : Limits::lowest();
}

std::bitset<Shape::max_rank> reduced_set(const char* operation, const Shape& input, const Axes& axes) {
  std::bitset<Shape::max_rank> reduced;
  for (const std::int64_t axis : resolve_axes(operation, axes, input.size())) reduced.set(axis);
  return reduced;
}

/// How an input with at least one element becomes the (outer, reduced, inner) of the kernels.
struct Arrangement {
  Axes order;   ///< Makes the reduced axes adjacent. Where they already are, permuting by it copies nothing.
  Shape shape;  ///< After that.
  FoldExtents extents;
};

/// Kept axes after the last reduced one stay there; the others move in front of the reduced ones.
Arrangement arrange(const char* operation, const Shape& input, const Axes& axes) {
  const auto reduced = reduced_set(operation, input, axes);
  std::size_t end = input.size();
  while (end > 0 && (!reduced[end - 1] || input[end - 1] == 1)) --end;
  Arrangement result{{}, {}, {1, 1, 1}};
  const auto place = [&](std::size_t axis, std::int64_t& extent) {
    result.order.push_back(static_cast<std::int64_t>(axis));
    result.shape.push_back(input[axis]);
    extent *= input[axis];
  };
  for (std::size_t axis = 0; axis < end; ++axis) {
    if (!reduced[axis]) place(axis, result.extents.outer);
  }
  for (std::size_t axis = 0; axis < end; ++axis) {
    if (reduced[axis]) place(axis, result.extents.reduced);
  }
  for (std::size_t axis = end; axis < input.size(); ++axis) place(axis, result.extents.inner);
  return result;
}

/// Calls `kernel(elements, extents)` on `x` as arranged. Even a plain copy of `x` may be deep, so it avoids one.
template <class T, class Kernel>
void with_arranged(Fold fold, const Tensor<T>& x, const Axes& axes, const Kernel& kernel) {
  const Arrangement arrangement = arrange(name(fold), x.shape(), axes);
  if (arrangement.order == axis_range(0, x.rank())) {
    kernel(x.data(), arrangement.extents);
  } else {
    const Tensor<T> permuted = permute(x, arrangement.order);
    kernel(permuted.data(), arrangement.extents);
  }
}

}  // namespace

Shape reduced_shape(const char* operation, const Shape& input, const Axes& axes, KeepDims keep) {
  const auto reduced = reduced_set(operation, input, axes);
  Shape shape;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    if (!reduced[axis]) {
      shape.push_back(input[axis]);
    } else if (keep.choice == KeepDims::Choice::yes) {
      shape.push_back(1);
    }
  }
  return shape;
}

std::int64_t reduced_count(const char* operation, const Shape& input, const Axes& axes) {
  std::int64_t count = 1;
  for (const std::int64_t axis : resolve_axes(operation, axes, input.size())) count *= input[axis];
  return count;
}

template <class T>
Tensor<T> reduce(Fold fold, const Tensor<T>& x, const Axes& axes, KeepDims keep) {
  const Shape shape = reduced_shape(name(fold), x.shape(), axes, keep);
  if (x.size() == 0) return Tensor<T>(shape, identity<T>(fold));
  Output<T> y(name(fold), shape);
  with_arranged(fold, x, axes,
                [&](const T* source, FoldExtents extents) { fold_middle(fold, source, extents, y.data()); });
  return y.finish();
}

template <class T>
Tensor<T> reduce_with_ties(Fold fold, const Tensor<T>& x, const Axes& axes, KeepDims keep, Ties<T>& ties) {
  const Shape shape = reduced_shape(name(fold), x.shape(), axes, keep);
  if (x.size() == 0) {
    ties = {Buffer(), Tensor<T>(shape)};
    return reduce(fold, x, axes, keep);
  }
  Output<T> y(name(fold), shape);
  Output<T> counts(name(fold), shape);
  with_arranged(fold, x, axes, [&](const T* source, FoldExtents extents) {
    ties.record = fold_middle_with_ties(fold, source, extents, y.data(), counts.data());
  });
  ties.counts = counts.finish();
  return y.finish();
}

template <class T>
Tensor<T> spread_over_ties(const Tensor<T>& shares, const Buffer& record, const Shape& input, const Axes& axes) {
  if (product(input) == 0) return Tensor<T>(input);
  const Arrangement arrangement = arrange("spread_over_ties", input, axes);
  Output<T> dx("spread_over_ties", arrangement.shape);
  spread_middle(shares.data(), record, arrangement.extents, dx.sink(shares.size()));
  return permute(dx.finish(), inverse_permutation(arrangement.order));
}

template <class T>
Tensor<T> sum_to(Tensor<T> v, const Shape& shape) {
  const std::size_t added = v.rank() - shape.size();
  Axes axes;
  for (std::size_t axis = 0; axis < v.rank(); ++axis) {
    if (v.shape()[axis] != (axis < added ? 1 : shape[axis - added])) axes.push_back(static_cast<std::int64_t>(axis));
  }
  return TensorAccess::with_shape(axes.empty() ? std::move(v) : sum(v, axes), shape);
}

template Tensor<float> reduce(Fold, const Tensor<float>&, const Axes&, KeepDims);
template Tensor<double> reduce(Fold, const Tensor<double>&, const Axes&, KeepDims);
template Tensor<std::int32_t> reduce(Fold, const Tensor<std::int32_t>&, const Axes&, KeepDims);
template Tensor<float> reduce_with_ties(Fold, const Tensor<float>&, const Axes&, KeepDims, Ties<float>&);
template Tensor<double> reduce_with_ties(Fold, const Tensor<double>&, const Axes&, KeepDims, Ties<double>&);
template Tensor<float> spread_over_ties(const Tensor<float>&, const Buffer&, const Shape&, const Axes&);
template Tensor<double> spread_over_ties(const Tensor<double>&, const Buffer&, const Shape&, const Axes&);
template Tensor<float> sum_to(Tensor<float>, const Shape&);
template Tensor<double> sum_to(Tensor<double>, const Shape&);

}  // namespace ebb::detail
