// Sparse Jacobians and Hessians, in compressed rows.
#pragma once

#include <ebb/ebb.h>
#include <ebb/sparse_matrix.h>

namespace ebb {
namespace detail {

template <auto F, bool IsHessian, class First, class... Rest>
static auto sparse_matrix_of(First&& first, Rest&&... rest) {
  if constexpr (kIsInto<Bare<First>>) {
    static_assert(std::tuple_size_v<decltype(first.targets)> == 1,
                  "ebb: a sparse matrix goes into one ebb::SparseMatrix");
    return fill_sparse<F, IsHessian>(std::get<0>(first.targets), std::forward<Rest>(rest)...);
  } else {
    SparseMatrix<typename MatrixFor<F, First, Rest...>::value_type> matrix;
    fill_sparse<F, IsHessian>(matrix, std::forward<First>(first), std::forward<Rest>(rest)...);
    return matrix;
  }
}

}  // namespace detail

/// As ebb::jacobian, but as a SparseMatrix. One that is given by ebb::into keeps its pattern for as long as that holds.
template <auto F, class... Arguments>
static auto sparse_jacobian(Arguments&&... arguments) {
  return detail::sparse_matrix_of<F, false>(std::forward<Arguments>(arguments)...);
}

/// Likewise for ebb::hessian. It has both triangles.
template <auto F, class... Arguments>
static auto sparse_hessian(Arguments&&... arguments) {
  return detail::sparse_matrix_of<F, true>(std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
