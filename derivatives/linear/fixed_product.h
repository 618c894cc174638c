// Products whose sizes and strides are known at compile time, in SIMD registers.
#pragma once

#include <ebb/derivatives/linear/column.h>
#include <ebb/derivatives/linear/loops.h>
#include <ebb/detail/rules/bilinear.h>

namespace ebb::linear {

template <Index Rows, Index Cols, Index RowStride, Index ColStride>
struct FixedShape {
  static constexpr Shape kShape{Rows, Cols, RowStride, ColStride, Rows == 1 || (RowStride != 1 && Cols > 1)};
  using Transposed = FixedShape<Cols, Rows, ColStride, RowStride>;
};

/// As multiply_fixed(), where the columns of c and of a have a stride of one.
template <class C, class A, class B, int Sign, bool Adds, class T>
[[gnu::always_inline]] inline void multiply_columns(T* __restrict c, const T* a, const T* b) {
  constexpr Shape kC = C::kShape;
  constexpr Shape kA = A::kShape;
  constexpr Shape kB = B::kShape;
  for (Index j = 0; j < kC.cols; ++j) {
    Column<T, kC.rows> sum;
    sum.load(Adds ? c + j * kC.col_stride : a);
    if constexpr (!Adds) sum.multiply(Sign * b[j * kB.col_stride]);
#pragma GCC unroll 16
    for (Index k = Adds ? 0 : 1; k < kA.cols; ++k) {
      Column<T, kC.rows> term;
      term.load(a + k * kA.col_stride);
      sum.add(term, Sign * b[k * kB.row_stride + j * kB.col_stride]);
    }
    sum.store(c + j * kC.col_stride);
  }
}

/// c = sign a b, or with `Adds`, c += sign a b. The matrix c has a stride of one.
/// Inlined, the products of a filter would make one function with far more live values than registers. With
/// internal linkage, the compiler still knows what each reads and writes.
template <class C, class A, class B, int Sign, bool Adds, class T>
[[gnu::noinline]] static void multiply_fixed(T* __restrict c, const T* a, const T* b) {
  constexpr Shape kC = C::kShape;
  constexpr Shape kA = A::kShape;
  if constexpr (kC.row_major && kC.cols > 1) {
    multiply_fixed<typename C::Transposed, typename B::Transposed, typename A::Transposed, Sign, Adds>(c, b, a);
  } else if constexpr (kA.row_stride != 1 && kA.rows > 1) {
    T columns[kA.rows * kA.cols];
#pragma GCC unroll 16
    for (Index k = 0; k < kA.cols; ++k) {
#pragma GCC unroll 16
      for (Index i = 0; i < kA.rows; ++i) columns[k * kA.rows + i] = a[i * kA.row_stride + k * kA.col_stride];
    }
    multiply_columns<C, FixedShape<kA.rows, kA.cols, 1, kA.rows>, B, Sign, Adds>(c, columns, b);
  } else {
    multiply_columns<C, A, B, Sign, Adds>(c, a, b);
  }
}

/// The kernel of detail::bilinear() for multiply_fixed().
template <class C, class A, class B, int Sign, bool Adds, class T>
struct FixedProduct {
  static void run(T* c, const T* a, const T* b) {
    detail::bilinear<FixedProduct, C::kShape.span(), A::kShape.span(), B::kShape.span()>(c, a, b);
  }

  [[gnu::always_inline]] static void apply(T* c, const T* a, const T* b) {
    multiply_fixed<C, A, B, Sign, Adds>(c, a, b);
  }

  static void apply_in_loops(T* c, const T* a, const T* b) {
    const View result(c, shape_of(C()));
    if constexpr (!Adds) for_each_element(result, [&](Index i, Index j) { result(i, j) = 0; });
    multiply_in_loops(T(Sign), View(a, shape_of(A())), View(b, shape_of(B())), result);
  }

  template <class OfA, class OfB>
  [[gnu::always_inline]] static void push(T* dc, const T* a, OfA da, const T* b, OfB db) {
    if constexpr (!Adds && !kIsActive<OfA> && !kIsActive<OfB>) clear(dc);
    if constexpr (kIsActive<OfA>) multiply_fixed<C, A, B, Sign, Adds>(dc, da, b);
    if constexpr (kIsActive<OfB>) multiply_fixed<C, A, B, Sign, (Adds || kIsActive<OfA>)>(dc, a, db);
  }

  template <class OfA, class OfB>
  [[gnu::always_inline]] static void pull(T* dc, const T* a, OfA da, const T* b, OfB db) {
    if constexpr (kIsActive<OfA>) multiply_fixed<A, C, typename B::Transposed, Sign, true>(da, dc, b);
    if constexpr (kIsActive<OfB>) multiply_fixed<B, typename A::Transposed, C, Sign, true>(db, a, dc);
    if constexpr (!Adds) clear(dc);
  }

 private:
  template <class Derivatives>
  static constexpr bool kIsActive = std::is_pointer_v<Derivatives>;

  [[gnu::always_inline]] static void clear(T* dc) {
    constexpr Shape kColumns = C::kShape.row_major ? C::Transposed::kShape : C::kShape;
    constexpr bool kHasGaps = kColumns.span() != kColumns.rows * kColumns.cols;
    for (Index j = 0; j < (kHasGaps ? kColumns.cols : 1); ++j)
      std::memset(dc + j * kColumns.col_stride, 0, sizeof(T) * (kHasGaps ? kColumns.rows : kColumns.span()));
  }

  // Built from numbers, which Ebb folds, where kShape would be a table that it reads.
  template <Index Rows, Index Cols, Index RowStride, Index ColStride>
  static Shape shape_of(FixedShape<Rows, Cols, RowStride, ColStride> /*fixed*/) {
    return {Rows, Cols, RowStride, ColStride, RowStride != 1};
  }
};

}  // namespace ebb::linear
