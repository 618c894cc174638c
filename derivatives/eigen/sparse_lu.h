// SparseLU. Its factors are constants, and a solve leads back to the solver's copy of the matrix, of which Eigen needs
// only the size once it has been factorised.
#pragma once

#include <ebb/derivatives/eigen/systems.h>

namespace ebb::eigen {

/// Reaches the solver's protected members.
template <class Solver>
struct Supernodal : Solver {
  template <class Self>
  static auto& matrix(Self& solver) {
    return solver.*&Supernodal::m_mat;
  }
  static const auto& supernodes(const Solver& solver) { return solver.*&Supernodal::m_Lstore; }
  static const auto& rest_of_u(const Solver& solver) { return solver.*&Supernodal::m_Ustore; }
};

template <class Lu>
class LuSystem {
 public:
  using Solver = Lu;
  using Members = Supernodal<Solver>;
  using T = typename Solver::Scalar;

  static bool run(const Solver& solver, Input<T> b, View<T> x) {
    auto solution = columns(x);
    solver._solve_impl(columns(b), solution);
    return solver.info() == Eigen::Success;
  }

  explicit LuSystem(const Solver& solver)
      : matrix_(Members::matrix(solver)),
        rows_(solver.rowsPermutation().indices()),
        cols_(solver.colsPermutation().indices()),
        pivots_(solver.rows()) {
    for_each_entry(Members::matrix(solver), [&](Entry entry) { entries.push_back(entry); });
    const auto& supernodes = Members::supernodes(solver);
    const auto& rest = Members::rest_of_u(solver);
    l_.elements.reserve(static_cast<std::size_t>(solver.nnzL()));
    u_.elements.reserve(static_cast<std::size_t>(solver.nnzU()));
    for (Index j = 0; j < solver.cols(); ++j) {
      for (typename Solver::SCMatrix::InnerIterator it(supernodes, j); it; ++it) {
        if (it.row() == j)
          pivots_(j) = it.value();
        else
          (it.row() > j ? l_ : u_).add(it.row(), it.value());
      }
      for (typename std::decay_t<decltype(rest)>::InnerIterator it(rest, j); it; ++it) u_.add(it.row(), it.value());
      l_.end_column();
      u_.end_column();
    }
  }

  bool is_of(const Solver& solver) const {
    return matrix_.equals(Members::matrix(solver)) && cols_ == solver.colsPermutation().indices();
  }

  // Element (i, j) of the matrix is element (rows(i), cols(j)) of l u.
  bool solve(bool transposed, View<T> x) const {
    const Index n = x.rows;
    typename Solver::ScalarVector y(n);
    for (Index c = 0; c < x.cols; ++c) {
      for (Index i = 0; i < n; ++i) y((transposed ? cols_ : rows_)(i)) = x(i, c);
      if (transposed) {
        for (Index j = 0; j < n; ++j) y(j) = (y(j) - u_.dot(j, y.data())) / pivots_(j);
        for (Index j = n; j-- > 0;) y(j) -= l_.dot(j, y.data());
      } else {
        for (Index j = 0; j < n; ++j) l_.subtract(j, y(j), y.data());
        for (Index j = n; j-- > 0;) u_.subtract(j, y(j) /= pivots_(j), y.data());
      }
      for (Index i = 0; i < n; ++i) x(i, c) = y((transposed ? rows_ : cols_)(i));
    }
    return true;
  }

  std::vector<Entry> entries;

 private:
  /// By columns, in no order within each.
  struct Triangle {
    void add(Index row, T value) { elements.emplace_back(row, value); }
    void end_column() { starts.push_back(elements.size()); }

    T dot(Index col, const T* y) const {
      T sum = 0;
      for_column(col, [&](Index row, T value) { sum += value * y[row]; });
      return sum;
    }
    void subtract(Index col, T factor, T* y) const {
      for_column(col, [&](Index row, T value) { y[row] -= value * factor; });
    }
    template <class Visit>
    void for_column(Index col, Visit visit) const {
      const auto j = static_cast<std::size_t>(col);
      for (std::size_t k = starts[j]; k < starts[j + 1]; ++k) visit(elements[k].first, elements[k].second);
    }

    std::vector<std::size_t> starts{0};
    std::vector<std::pair<Index, T>> elements;
  };

  StoredMatrix<T> matrix_;
  typename Solver::IndexVector rows_;
  typename Solver::IndexVector cols_;
  typename Solver::ScalarVector pivots_;
  Triangle l_;
  Triangle u_;
};

template <class Lu, bool Factorises>
struct LuStep {
  using Solver = Lu;
  using Matrix = typename Solver::MatrixType;

  static void run(Solver& solver, const Matrix& a) { Factorises ? solver.factorize(a) : solver.analyzePattern(a); }

  static void run_and_keep(Solver& solver, const Matrix& a) {
    using Kept = typename Solver::NCMatrix;
    Kept().swap(Supernodal<Solver>::matrix(solver));
    run_compiled<LuStep>(&solver, &a);
    if constexpr (Factorises) Kept(a).swap(Supernodal<Solver>::matrix(solver));
  }
};

template <class Matrix, class Ordering, IfFloating<typename Matrix::Scalar> = true>
[[ebb::stands_for("Eigen::SparseLU::analyzePattern")]] void analyse_for_lu(Eigen::SparseLU<Matrix, Ordering>& solver,
                                                                           const Matrix& a) {
  LuStep<Eigen::SparseLU<Matrix, Ordering>, false>::run_and_keep(solver, a);
}

template <class Matrix, class Ordering, IfFloating<typename Matrix::Scalar> = true>
[[ebb::stands_for("Eigen::SparseLU::factorize")]] void factorise_for_lu(Eigen::SparseLU<Matrix, Ordering>& solver,
                                                                        const Matrix& a) {
  LuStep<Eigen::SparseLU<Matrix, Ordering>, true>::run_and_keep(solver, a);
}

template <class B, class X, class Solver, IfFloating<typename Solver::Scalar> = true>
[[ebb::stands_for("Eigen::SparseLU::_solve_impl")]] bool solve_by_lu(const Solver& solver,
                                                                     const Eigen::MatrixBase<B>& b,
                                                                     Eigen::MatrixBase<X>& x) {
  const auto& a = Supernodal<Solver>::matrix(solver);
  solve_by<LuSystem<Solver>>(solver, a.valuePtr(), a.data().size(), b.derived(), x.derived());
  return true;
}

}  // namespace ebb::eigen
