#include <ebb/tensor/products.h>

#include <optional>
#include <string>

#include "gemm.h"
#include "output.h"
#include "shapes.h"
#include "strided.h"

namespace ebb::detail {
namespace {

Shape batch_of(const Shape& matrices) { return slice(matrices, 0, matrices.size() - 2); }

std::int64_t rows_of(const Shape& matrices) { return matrices[matrices.size() - 2]; }

/// One product for each index of `batch`, to which the batches of all three tensors broadcast.
template <class T>
void multiply_each(const Shape& batch, GemmExtents extents, Transposed transposed, const Tensor<T>& a,
                   const Tensor<T>& b, Tensor<T>& c) {
  const auto matrix_of = [&batch](auto* elements, const Shape& shape) {
    const std::int64_t size = rows_of(shape) * shape.back();
    return [elements, size, view = StridedView::broadcast(batch_of(shape), batch)](std::int64_t index) {
      return elements + (view.offset(index) * size);
    };
  };
  const auto as = matrix_of(a.data(), a.shape());
  const auto bs = matrix_of(b.data(), b.shape());
  const auto cs = matrix_of(TensorAccess::elements(c), c.shape());
  const auto multiply = [&](std::int64_t begin, std::int64_t end, Write write) {
    for (std::int64_t i = begin; i < end; ++i) gemm("matmul", extents, transposed, as(i), bs(i), write, cs(i));
  };
  if (product(batch_of(c.shape())) == product(batch)) {
    parallel_for(product(batch), (extents.rows + extents.columns) * extents.depth,
                 [&](std::int64_t begin, std::int64_t end) { multiply(begin, end, Write::replace); });
  } else {
    std::fill_n(TensorAccess::elements(c), c.size(), T{0});
    multiply(0, product(batch), Write::add);
  }
}

}  // namespace

template <class T>
Tensor<T> multiply_matrices_to(const Shape& shape, const Tensor<T>& a, const Tensor<T>& b, Transposed transposed) {
  Tensor<T> c = TensorAccess::allocate<T>("matmul", shape);
  T* target = TensorAccess::elements(c);
  if (a.size() == 0 || b.size() == 0) {
    std::fill_n(target, c.size(), T{0});
    return c;
  }
  const Shape batch = broadcast_shapes("matmul", batch_of(a.shape()), batch_of(b.shape()));
  const std::int64_t count = product(batch);
  const auto matrices = [](const Shape& of) { return product(batch_of(of)); };
  GemmExtents extents{rows_of(shape), shape.back(),
                      transposed == Transposed::first ? rows_of(a.shape()) : a.shape().back()};
  // A batch that shares one matrix, as a layer's inputs share its weights, is a single larger product.
  if (transposed != Transposed::first && matrices(b.shape()) == 1 && matrices(shape) == count) {
    extents.rows *= count;
  } else if (transposed == Transposed::first && matrices(shape) == 1 && matrices(a.shape()) == count &&
             matrices(b.shape()) == count) {
    extents.depth *= count;
  } else {
    multiply_each(batch, extents, transposed, a, b, c);
    return c;
  }
  gemm("matmul", extents, transposed, a.data(), b.data(), Write::replace, target);
  return c;
}

template <class T>
Tensor<T> multiply_matrices(const Tensor<T>& a, const Tensor<T>& b) {
  const auto refusal = [&](const char* expected) {
    return ShapeError("matmul", "shapes " + to_string(a.shape()) + " and " + to_string(b.shape()), expected);
  };
  if (a.rank() < 2 || b.rank() < 2) throw refusal("ranks of 2 or more");
  if (a.shape().back() != rows_of(b.shape())) throw refusal("(..., m, k) and (..., k, n), with equal k");
  std::optional<Shape> shape = common_shape(batch_of(a.shape()), batch_of(b.shape()));
  if (!shape) throw refusal("batch axes that broadcast");
  shape->push_back(rows_of(a.shape()));
  shape->push_back(b.shape().back());
  return multiply_matrices_to(*shape, a, b, Transposed::neither);
}

template Tensor<float> multiply_matrices(const Tensor<float>&, const Tensor<float>&);
template Tensor<double> multiply_matrices(const Tensor<double>&, const Tensor<double>&);
template Tensor<float> multiply_matrices_to(const Shape&, const Tensor<float>&, const Tensor<float>&, Transposed);
template Tensor<double> multiply_matrices_to(const Shape&, const Tensor<double>&, const Tensor<double>&, Transposed);

}  // namespace ebb::detail
