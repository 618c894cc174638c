#include <ebb/tensor/layout.h>

#include <algorithm>
#include <string>

#include "output.h"
#include "shapes.h"
#include "strided.h"

namespace ebb::detail {
namespace {

template <class T>
Tensor<T> materialize(const char* operation, const Tensor<T>& x, const StridedView& view, const Shape& shape) {
  if (view.period() == product(shape) && static_cast<std::int64_t>(x.size()) == product(shape)) {
    return TensorAccess::with_shape(x, shape);
  }
  Output<T> output(operation, shape);
  T* target = output.data();
  for_each_range(output.size(), [&](std::int64_t begin, std::int64_t end) {
    view.gather(x.data(), begin, end - begin, target + begin);
  });
  return output.finish();
}

}  // namespace

Shape resolve_reshape(const Shape& input, const Shape& wanted) {
  const std::int64_t size = product(input);
  Shape shape = wanted;
  const auto unknown = static_cast<std::size_t>(std::find(wanted.begin(), wanted.end(), -1) - wanted.begin());
  const bool infers = std::count(wanted.begin(), wanted.end(), -1) == 1;
  if (infers) shape[unknown] = 1;
  const auto known = static_cast<std::int64_t>(element_count("reshape", shape));
  if (infers ? known == 0 || size % known != 0 : known != size) {
    throw ShapeError("reshape", "shape " + to_string(wanted),
                     "one that fixes " + std::to_string(size) + " elements, as in " + to_string(input));
  }
  if (infers) shape[unknown] = size / known;
  return shape;
}

Axes reversed_axes(std::size_t rank) {
  Axes axes;
  while (rank-- > 0) axes.push_back(static_cast<std::int64_t>(rank));
  return axes;
}

Axes inverse_permutation(const Axes& order) {
  const Axes resolved = resolve_axes("transpose", order, order.size());
  Axes inverse = resolved;
  for (std::size_t axis = 0; axis < resolved.size(); ++axis) inverse[resolved[axis]] = static_cast<std::int64_t>(axis);
  return inverse;
}

template <class T>
Tensor<T> permute(const Tensor<T>& x, const Axes& order) {
  if (order.size() != x.rank()) {
    throw ShapeError("transpose", "axes " + to_string(order), "each axis of shape " + to_string(x.shape()) + " once");
  }
  const Axes resolved = resolve_axes("transpose", order, x.rank());
  Shape shape;
  for (const std::int64_t axis : resolved) shape.push_back(x.shape()[axis]);
  return materialize("transpose", x, StridedView::permuted(x.shape(), resolved), shape);
}

template <class T>
Tensor<T> broadcast_to(const Tensor<T>& x, const Shape& shape) {
  return materialize("broadcast", x, StridedView::broadcast(x.shape(), shape), shape);
}

template Tensor<float> permute(const Tensor<float>&, const Axes&);
template Tensor<double> permute(const Tensor<double>&, const Axes&);
template Tensor<std::int32_t> permute(const Tensor<std::int32_t>&, const Axes&);
template Tensor<float> broadcast_to(const Tensor<float>&, const Shape&);
template Tensor<double> broadcast_to(const Tensor<double>&, const Shape&);

}  // namespace ebb::detail
