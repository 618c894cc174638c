// Matrices as pointers and strides, which is all that the kernels of linear algebra know of a library's types.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace ebb::linear {

using Index = std::ptrdiff_t;

struct Shape {
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  /// Which loop is to be the inner one. Unlike a stride, this is usually known at compile time.
  bool row_major;

  static Shape by_columns(Index rows, Index cols, Index stride) { return {rows, cols, 1, stride, false}; }
  static Shape by_rows(Index rows, Index cols, Index stride) { return {rows, cols, stride, 1, true}; }

  Shape transposed() const { return {cols, rows, col_stride, row_stride, !row_major}; }
  /// The same size and order, with no gaps.
  Shape packed() const { return row_major ? by_rows(rows, cols, cols) : by_columns(rows, cols, rows); }
  /// The elements from the first to the last, gaps included.
  constexpr Index span() const {
    return rows > 0 && cols > 0 ? (rows - 1) * row_stride + (cols - 1) * col_stride + 1 : 0;
  }
};

template <class T>
struct View : Shape {
  View(T* first, Shape shape) : Shape(shape), data(first) {}
  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, T>, bool> = true>
  View(const View<Writable>& other) : View(other.data, other) {}  // NOLINT(*-explicit-*)

  T& operator()(Index row, Index col = 0) const { return data[row * row_stride + col * col_stride]; }
  View transposed() const { return {data, Shape::transposed()}; }
  View block(Index row, Index col, Index height, Index width) const {
    return {&(*this)(row, col), {height, width, row_stride, col_stride, row_major}};
  }

  T* data;
};

template <class T>
struct Identity {
  using Type = T;
};

/// A parameter that is only read. It takes no part in deduction, so a writable view converts to it.
template <class T>
using Input = typename Identity<View<const T>>::Type;

/// The part of a square matrix that is used.
struct Triangle {
  bool lower;
  bool unit = false;  ///< The diagonal is left out, and counts as ones.

  Triangle transposed() const { return {!lower, unit}; }
  bool holds(Index row, Index col) const { return row == col ? !unit : lower == (row > col); }
};

/// A square matrix cut into four, for kernels that recurse.
template <class T>
struct Quarters {
  explicit Quarters(const View<T>& whole, Index half)
      : a11(whole.block(0, 0, half, half)),
        a21(whole.block(half, 0, whole.rows - half, half)),
        a12(whole.block(0, half, half, whole.cols - half)),
        a22(whole.block(half, half, whole.rows - half, whole.cols - half)) {}
  /// Where it can, the cut falls on a multiple of the product kernels' panels.
  explicit Quarters(const View<T>& whole) : Quarters(whole, whole.rows >= 16 ? whole.rows / 16 * 8 : whole.rows / 2) {}

  View<T> a11, a21, a12, a22;
};

/// Calls `visit(row, col)` for each element, in the order of memory.
template <class Visit>
void for_each_element(const Shape& shape, Visit visit) {
  if (shape.row_major) {
    for (Index i = 0; i < shape.rows; ++i)
      for (Index j = 0; j < shape.cols; ++j) visit(i, j);
  } else {
    for (Index j = 0; j < shape.cols; ++j)
      for (Index i = 0; i < shape.rows; ++i) visit(i, j);
  }
}

/// Copies a matrix to one of the same order. Both have a stride of one.
template <class T>
void assign(Input<T> from, View<T> to) {
  if (from.row_major) return assign(from.transposed(), to.transposed());
  for (Index j = 0; j < from.cols; ++j) std::copy_n(&from(0, j), from.rows, &to(0, j));
}

}  // namespace ebb::linear
