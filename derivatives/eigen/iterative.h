// ConjugateGradient and BiCGSTAB. The derivative is that of the solution, and not of the steps, of which a good guess
// may need none. It is found by the same method, to the same tolerance.
#pragma once

#include <ebb/derivatives/eigen/systems.h>

namespace ebb::eigen {

/// Which matrix a solver takes its values to mean. It is defined only for those that Ebb covers.
template <class Solver>
struct Reading {};

template <class T, int Options, class Position, int Part, class Preconditioner>
struct Reading<Eigen::ConjugateGradient<Eigen::SparseMatrix<T, Options, Position>, Part, Preconditioner>> {
  static constexpr bool kIsSymmetric = true;

  static void add(std::vector<Entry>& entries, Entry entry) {
    if (Part == (Eigen::Lower | Eigen::Upper))  // It multiplies by rows, whichever way they are stored.
      entries.push_back((Options & Eigen::RowMajor) != 0 ? entry : Entry{entry.position, entry.col, entry.row});
    else if (linear::Triangle{Part == Eigen::Lower}.holds(entry.row, entry.col))
      linear::add_with_mirror(entries, entry);
  }
};

template <class T, int Options, class Position, class Preconditioner>
struct Reading<Eigen::BiCGSTAB<Eigen::SparseMatrix<T, Options, Position>, Preconditioner>> {
  static constexpr bool kIsSymmetric = false;

  static void add(std::vector<Entry>& entries, Entry entry) { entries.push_back(entry); }
};

/// Reaches the solver's protected members.
template <class Derived>
struct Iterating : Eigen::IterativeSolverBase<Derived> {
  static const auto& matrix_of(const Eigen::IterativeSolverBase<Derived>& solver) {
    return (solver.*&Iterating::m_matrixWrapper).matrix();
  }
  static Eigen::ComputationInfo& info_of(const Eigen::IterativeSolverBase<Derived>& solver) {
    return const_cast<Eigen::IterativeSolverBase<Derived>&>(solver).*&Iterating::m_info;  // It is mutable.
  }
};

template <class Derived>
class IterativeSystem {
 public:
  using Solver = Eigen::IterativeSolverBase<Derived>;
  using Members = Iterating<Derived>;
  using T = typename Solver::Scalar;

  static bool run(const Solver& solver, Input<T> b, View<T> x) {
    bool is_solved = true;
    Eigen::ComputationInfo info = Eigen::Success;
    for (Index j = 0; j < b.cols; ++j) {
      is_solved = iterate(solver, Eigen::Map<const Vector>(&b(0, j), b.rows), &x(0, j)) && is_solved;
      if (solver.info() != Eigen::Success) info = solver.info();
    }
    Members::info_of(solver) = info;
    return is_solved;
  }

  explicit IterativeSystem(const Solver& solver)
      : stored_(Members::matrix_of(solver)),
        matrix_(Members::matrix_of(solver)),
        tolerance_(solver.tolerance()),
        limit_(solver.maxIterations()) {
    for_each_entry(Members::matrix_of(solver), [&](Entry entry) { Reading<Derived>::add(entries, entry); });
  }

  bool is_of(const Solver& solver) const {
    return tolerance_ == solver.tolerance() && limit_ == solver.maxIterations() &&
           stored_.equals(Members::matrix_of(solver));
  }

  bool solve(bool transposed, View<T> x) const {
    const bool flips = transposed && !Reading<Derived>::kIsSymmetric;
    const Matrix flipped = flips ? Matrix(matrix_.transpose()) : Matrix();
    Derived solver(flips ? flipped : matrix_);
    // The program's own limit may count on a good guess.
    solver.setTolerance(tolerance_).setMaxIterations(std::max(limit_, 10 * x.rows));
    for (Index j = 0; j < x.cols; ++j) {
      // Some versions of Eigen take the tolerance as absolute.
      Eigen::Map<Vector> column(&x(0, j), x.rows);
      const T size = column.stableNorm();
      if (size == 0) continue;
      if (!std::isfinite(size)) return false;
      const Vector b = column / size;
      column.setZero();
      if (!iterate(solver, Eigen::Map<const Vector>(b.data(), b.size()), column.data())) return false;
      column *= size;
    }
    return true;
  }

  std::vector<Entry> entries;

 private:
  using Matrix = typename Solver::MatrixType;
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

  // Eigen's default tolerance is one rounding, which a solution that is good enough may never meet.
  static bool iterate(const Solver& solver, const Eigen::Map<const Vector>& b, T* x) {
    Eigen::Map<Vector> solution(x, b.size());
    solver.derived()._solve_vector_with_guess_impl(b, solution);
    return solver.error() <= std::max(solver.tolerance(), std::sqrt(std::numeric_limits<T>::epsilon()));
  }

  StoredMatrix<T> stored_;
  Matrix matrix_;
  T tolerance_;
  Index limit_;
};

template <class B, class X, class Derived, bool = Reading<Derived>::kIsSymmetric,
          IfFloating<typename Derived::Scalar> = true>
[[ebb::stands_for("Eigen::IterativeSolverBase::_solve_with_guess_impl")]] void solve_by_iteration(
    const Eigen::IterativeSolverBase<Derived>& solver, const B& b, Eigen::MatrixBase<X>& x) {
  const auto& a = Iterating<Derived>::matrix_of(solver);
  solve_by<IterativeSystem<Derived>>(solver, a.valuePtr(), capacity_of(a), b, x.derived(), /*has_guess=*/true);
}

}  // namespace ebb::eigen
