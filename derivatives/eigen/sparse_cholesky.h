// SimplicialLLT and SimplicialLDLT. A solve leads back to the matrix, and not through the factors, so the solver must
// keep the matrix. It goes in the storage of l, after the last element, where Eigen does not look:
//   values:   l | the upper triangle, reordered and scaled | the shift, for each column | 0
//   indices:  l | its rows                                 | where each column starts   | where the last ends
#pragma once

#include <ebb/derivatives/eigen/systems.h>
#include <ebb/derivatives/linear/sparse_factors.h>

namespace ebb::eigen {

/// Reaches the solver's protected members.
template <class Derived>
struct Simplicial : Eigen::SimplicialCholeskyBase<Derived> {
  using Solver = Eigen::SimplicialCholeskyBase<Derived>;
  using Matrix = typename Solver::CholMatrixType;
  using T = typename Matrix::Scalar;
  using Position = typename Matrix::StorageIndex;

  template <class Self>
  static auto& l(Self& solver) {
    return solver.*&Simplicial::m_matrix;
  }
  template <class Self>
  static auto& d(Self& solver) {
    return solver.*&Simplicial::m_diag;
  }

  /// The number of values that follow l. There are none if the matrix was constant.
  static Index kept_count(const Matrix& l) { return l.data().size() - capacity_of(l); }

  static void keep(Solver& solver, const Matrix& a) {
    const Index first = capacity_of(l(solver));
    Index count = 0;
    for_each_entry(a, [&](Entry entry) { count += entry.row <= entry.col ? 1 : 0; });
    l(solver).data().resize(first + count + a.cols() + 1);
    T* const values = l(solver).valuePtr() + first;
    Position* const indices = l(solver).innerIndexPtr() + first;
    Position next = 0;
    for (Index j = 0; j < a.cols(); ++j) {
      values[count + j] = solver.*&Simplicial::m_shiftOffset;
      indices[count + j] = next;
      for (typename Matrix::InnerIterator it(a, j); it; ++it) {
        if (it.index() > j) continue;
        values[next] = it.index() == j ? it.value() * (solver.*&Simplicial::m_shiftScale) : it.value();
        indices[next++] = it.index();
      }
    }
    values[count + a.cols()] = 0;
    indices[count + a.cols()] = next;
  }

  /// Of the values that follow l.
  template <class Visit>
  static void for_each_kept(const Matrix& l, Visit visit) {
    if (kept_count(l) == 0) return;
    const Index count = kept_count(l) - l.cols() - 1;
    const Position* const indices = l.innerIndexPtr() + capacity_of(l);
    for (Index j = 0; j < l.cols(); ++j) {
      visit(Entry{count + j, j, j});
      for (Index k = indices[count + j]; k < indices[count + j + 1]; ++k) visit(Entry{k, indices[k], j});
    }
  }

  template <bool HasD>
  struct Analysis {
    using Solver = Simplicial::Solver;
    using Matrix = Simplicial::Matrix;
    static void run(Solver& solver, const Matrix& a) { (solver.*&Simplicial::analyzePattern_preordered)(a, HasD); }
  };

  template <bool... Options>
  static void factorise(Solver& solver, const Matrix& a) {
    void (Solver::* const own)(const Matrix&) = &Simplicial::template factorize_preordered<Options...>;
    (solver.*own)(a);
  }
};

template <class Derived>
class CholeskySystem {
 public:
  using Members = Simplicial<Derived>;
  using Solver = typename Members::Solver;
  using T = typename Members::T;

  static bool run(const Solver& solver, Input<T> b, View<T> x) {
    auto solution = columns(x);
    solver.derived()._solve_impl(columns(b), solution);
    return solver.info() == Eigen::Success;
  }

  explicit CholeskySystem(const Solver& solver)
      : l_(Members::l(solver)), d_(Members::d(solver)), order_(solver.permutationPinv().indices()) {
    entries.reserve(static_cast<std::size_t>(2 * Members::kept_count(l_)));
    Members::for_each_kept(l_, [&](Entry entry) {
      linear::add_with_mirror(entries, {entry.position, original(entry.row), original(entry.col)});
    });
  }

  bool is_of(const Solver& solver) const {
    const auto& l = Members::l(solver);
    const auto same = [](const auto& a, const auto& b) { return a.size() == b.size() && a == b; };
    const Index count = l.data().size();
    return l.cols() == l_.cols() && count == l_.data().size() && same(Members::d(solver), d_) &&
           same(solver.permutationPinv().indices(), order_) &&
           std::equal(l.valuePtr(), l.valuePtr() + count, l_.valuePtr()) &&
           std::equal(l.innerIndexPtr(), l.innerIndexPtr() + count, l_.innerIndexPtr()) &&
           std::equal(l.outerIndexPtr(), l.outerIndexPtr() + l.cols() + 1, l_.outerIndexPtr());
  }

  bool solve(bool /*transposed*/, View<T> x) const {
    Columns<T> y(x.rows, x.cols);
    for_each_element(x, [&](Index i, Index j) { y(i, j) = x(original(i), j); });
    if (d_.size() == 0) {
      l_.template triangularView<Eigen::Lower>().solveInPlace(y);
      l_.transpose().template triangularView<Eigen::Upper>().solveInPlace(y);
    } else {
      l_.template triangularView<Eigen::UnitLower>().solveInPlace(y);
      for_each_element(x, [&](Index i, Index j) { y(i, j) /= d_(i); });
      l_.transpose().template triangularView<Eigen::UnitUpper>().solveInPlace(y);
    }
    for_each_element(x, [&](Index i, Index j) { x(original(i), j) = y(i, j); });
    return true;
  }

  /// Gives the factors the tangents that follow from those of the values that are kept.
  void push(const T* da, T* dl, T* dd) const {
    std::fill_n(dl, capacity_of(l_), T(0));
    std::fill_n(dd, d_.size(), T(0));
    Members::for_each_kept(l_,
                           [&](Entry entry) { factors().at({dl, dd}, entry.col, entry.row) += da[entry.position]; });
    factors().push({dl, dd});
  }

  void pull(T* dl, T* dd, T* da) const {
    factors().pull({dl, dd});
    Members::for_each_kept(l_,
                           [&](Entry entry) { da[entry.position] += factors().at({dl, dd}, entry.col, entry.row); });
  }

  std::vector<Entry> entries;

 private:
  Index original(Index i) const { return order_.size() > 0 ? order_(i) : i; }

  linear::SparseCholesky<T, typename Members::Position> factors() const {
    return {l_.cols(), l_.outerIndexPtr(), l_.innerIndexPtr(), {l_.valuePtr(), d_.size() > 0 ? d_.data() : nullptr}};
  }

  typename Members::Matrix l_;
  typename Solver::VectorType d_;
  typename Solver::VectorI order_;
};

/// `values` are those of the solver's l, with the matrix after them, and `d` is its diagonal.
template <class Derived, class T, bool... Options>
void sparse_cholesky(void* solver, const void* a, T* /*values*/, T* /*d*/,
                     std::integer_sequence<bool, Options...> /*options*/) {
  using Members = Simplicial<Derived>;
  Members::template factorise<Options...>(*static_cast<typename Members::Solver*>(solver),
                                          *static_cast<const typename Members::Matrix*>(a));
}

template <class Derived, class T, bool... Options>
[[derivative_of(sparse_cholesky)]] auto sparse_cholesky_derivative(void* solver, const void* a, T* values, T* d,
                                                                   std::integer_sequence<bool, Options...> options) {
  using Members = Simplicial<Derived>;
  const auto& own = *static_cast<const typename Members::Solver*>(solver);
  const auto column = [](Index size) { return Shape::by_columns(size, 1, size); };
  const Index count = capacity_of(Members::l(own));
  const auto matrix = linear::Operand<T>::unkept(values + count, column(Members::kept_count(Members::l(own))));
  const auto lower = linear::Operand<T>::updated(values, column(count));
  const auto diagonal = linear::Operand<T>::updated(d, column(Members::d(own).size()));
  sparse_cholesky<Derived>(solver, a, values, d, options);
  const auto system = own.info() == Eigen::Success ? linear::copy_of<CholeskySystem<Derived>>(own) : nullptr;

  const auto fill = [](const linear::Operand<T>& x, T value) {
    std::fill_n(x.derivatives().data, x.derivatives().rows, value);
  };
  constexpr T kUndefined = std::numeric_limits<T>::quiet_NaN();
  const auto differential = [=] {
    if (system != nullptr && matrix.is_active())
      return system->push(matrix.derivatives().data, lower.derivatives().data, diagonal.derivatives().data);
    fill(lower, matrix.is_active() ? kUndefined : 0);
    fill(diagonal, matrix.is_active() ? kUndefined : 0);
  };
  return with_derivatives(differential, [=] {
    if (system != nullptr && matrix.is_active())
      system->pull(lower.derivatives().data, diagonal.derivatives().data, matrix.derivatives().data);
    else if (matrix.is_active())
      fill(matrix, kUndefined);
    fill(lower, 0);
    fill(diagonal, 0);
  });
}

template <class Derived>
using IfRealSolver = IfFloating<typename internal::traits<Derived>::MatrixType::Scalar>;

template <class Derived, class Matrix, IfRealSolver<Derived> = true>
[[ebb::stands_for("Eigen::SimplicialCholeskyBase::analyzePattern_preordered")]] void analyse_for_cholesky(
    Eigen::SimplicialCholeskyBase<Derived>& solver, const Matrix& a, bool has_d) {
  using Members = Simplicial<Derived>;
  Matrix().swap(Members::l(solver));
  if (has_d)
    run_compiled<typename Members::template Analysis<true>>(&solver, &a);
  else
    run_compiled<typename Members::template Analysis<false>>(&solver, &a);
}

template <bool HasD, bool... Others, class Derived, class Matrix>
void factorise_by_rule(Eigen::SimplicialCholeskyBase<Derived>& solver, const Matrix& a) {
  using Members = Simplicial<Derived>;
  Members::keep(solver, a);
  Members::d(solver).resize(HasD ? a.rows() : 0);
  sparse_cholesky<Derived>(&solver, &a, Members::l(solver).valuePtr(), Members::d(solver).data(),
                           std::integer_sequence<bool, HasD, Others...>());
}

#if EIGEN_MAJOR_VERSION >= 5
template <bool HasD, bool IsNotHermitian, class Derived, class Matrix, IfRealSolver<Derived> = true>
[[ebb::stands_for("Eigen::SimplicialCholeskyBase::factorize_preordered")]] void factorise_for_cholesky(
    Eigen::SimplicialCholeskyBase<Derived>& solver, const Matrix& a) {
  factorise_by_rule<HasD, IsNotHermitian>(solver, a);
}
#else
template <bool HasD, class Derived, class Matrix, IfRealSolver<Derived> = true>
[[ebb::stands_for("Eigen::SimplicialCholeskyBase::factorize_preordered")]] void factorise_for_cholesky(
    Eigen::SimplicialCholeskyBase<Derived>& solver, const Matrix& a) {
  factorise_by_rule<HasD>(solver, a);
}
#endif

template <class B, class X, class Solver, class Derived = std::decay_t<decltype(std::declval<Solver>().derived())>,
          IfRealSolver<Derived> = true>
[[ebb::stands_for("Eigen::SimplicialCholeskyBase::_solve_impl",
                  "Eigen::SimplicialCholesky::_solve_impl")]] void solve_by_cholesky(const Solver& solver,
                                                                                     const Eigen::MatrixBase<B>& b,
                                                                                     Eigen::MatrixBase<X>& x) {
  using Members = Simplicial<Derived>;
  const typename Members::Solver& base = solver;
  const auto& l = Members::l(base);
  solve_by<CholeskySystem<Derived>>(base, l.valuePtr() + capacity_of(l), Members::kept_count(l), b.derived(),
                                    x.derived());
}

}  // namespace ebb::eigen
