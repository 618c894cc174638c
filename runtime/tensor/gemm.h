// The one call into BLAS.
#pragma once

#include <cblas.h>
#include <ebb/tensor/products.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ebb::detail {

/// The result is `rows` by `columns`, and each of its elements sums `depth` products.
struct GemmExtents {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
};

enum class Write : std::uint8_t { replace, add };

/// Multiplies dense row-major matrices. Every extent is positive.
template <class T>
void gemm(const char* operation, GemmExtents extents, Transposed transposed, const T* a, const T* b, Write write,
          T* c) {
  if (std::max({extents.rows, extents.columns, extents.depth}) > std::numeric_limits<blasint>::max()) {
    throw ShapeError(operation, "a product with extents " + to_string({extents.rows, extents.depth, extents.columns}),
                     "extents that fit the integers of BLAS");
  }
  const auto m = static_cast<blasint>(extents.rows);
  const auto n = static_cast<blasint>(extents.columns);
  const auto k = static_cast<blasint>(extents.depth);
  const bool flip_a = transposed == Transposed::first;
  const bool flip_b = transposed == Transposed::second;
  // OpenBLAS would clear the result a row at a time, which for short rows costs a quarter as much as the product.
  if (write == Write::replace) std::fill_n(c, extents.rows * extents.columns, T{0});
  const auto call = [&](auto blas) {
    blas(CblasRowMajor, flip_a ? CblasTrans : CblasNoTrans, flip_b ? CblasTrans : CblasNoTrans, m, n, k, T{1}, a,
         flip_a ? m : k, b, flip_b ? k : n, T{1}, c, n);
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_sgemm);
  } else {
    call(cblas_dgemm);
  }
}

}  // namespace ebb::detail
