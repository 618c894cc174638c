// SelfAdjointEigenSolver. Its iteration stops as soon as the values are right, at once for a diagonal matrix, so the
// derivative comes from the eigenvectors and not from the path.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/linear/spectrum.h>

namespace ebb::eigen {

/// Of the lower triangle of `a`. All three arrays are column-major, and have no gaps.
template <class X, bool Directly, class T>
Eigen::ComputationInfo decompose(Index size, const T* a, T* values, T* vectors, bool /*shows_vectors*/) {
  using Square = typename Eigen::SelfAdjointEigenSolver<X>::EigenvectorsType;
  const X matrix = Eigen::Map<const Square>(a, size, size);
  Eigen::SelfAdjointEigenSolver<X> solver(size);
  if constexpr (Directly)
    solver.computeDirect(matrix);
  else
    solver.compute(matrix);
  std::copy_n(solver.eigenvalues().data(), size, values);
  std::copy_n(solver.eigenvectors().data(), size * size, vectors);
  return solver.info();
}

template <class X, bool Directly, class T>
[[derivative_of(decompose)]] auto decompose_derivative(Index size, const T* a, T* values, T* vectors,
                                                       bool shows_vectors) {
  // The closed forms find a double root to only half the digits.
  const T epsilon = std::numeric_limits<T>::epsilon();
  const T accuracy = Directly && X::RowsAtCompileTime == 3 ? std::sqrt(epsilon) : epsilon;
  using Chosen = std::conditional_t<kMayFactoriseByRule<X>, Engine, linear::Loops>;
  return linear::spectrum_rule<Chosen>(size, a, values, vectors, accuracy, shows_vectors,
                                       [&] { return decompose<X, Directly>(size, a, values, vectors, shows_vectors); });
}

/// Reaches the solver's protected members.
template <class X>
struct Solver : Eigen::SelfAdjointEigenSolver<X> {
  using Base = Eigen::SelfAdjointEigenSolver<X>;

  template <bool Directly, class Given>
  static Base& run(Base& solver, const Given& given, int options) {
    eigen_assert(given.rows() == given.cols());
    const typename Base::EigenvectorsType a(given);
    auto& values = solver.*&Solver::m_eivalues;
    auto& vectors = solver.*&Solver::m_eivec;
    values.resize(a.rows());
    vectors.resize(a.rows(), a.rows());
    const bool shows_vectors = (options & Eigen::ComputeEigenvectors) != 0;
    solver.*& Solver::m_info = decompose<X, Directly>(a.rows(), a.data(), values.data(), vectors.data(), shows_vectors);
    solver.*& Solver::m_isInitialized = true;
    solver.*& Solver::m_eigenvectorsOk = shows_vectors;
    return solver;
  }
};

template <class X, class Given, IfReal<X> = true>
[[ebb::stands_for("Eigen::SelfAdjointEigenSolver::compute")]] auto& compute_spectrum(
    Eigen::SelfAdjointEigenSolver<X>& solver, const Eigen::EigenBase<Given>& given, int options) {
  return Solver<X>::template run<false>(solver, given.derived(), options);
}

template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::SelfAdjointEigenSolver::computeDirect")]] auto& compute_spectrum_directly(
    Eigen::SelfAdjointEigenSolver<X>& solver, const X& given, int options) {
  return Solver<X>::template run<true>(solver, given, options);
}

// Eigen's own functions of the matrix can be given the value that they have where no tie is split.
template <class X, class T>
[[no_derivative]] X lost_by_splitting(const Eigen::SelfAdjointEigenSolver<X>& solver, T power) {
  const auto& split = solver.eigenvalues();
  const auto& v = solver.eigenvectors();
  auto joined = split;
  X lost = X::Zero(v.rows(), v.rows());
  linear::Ties<T>::rejoin(joined.size(), joined.data());
  for (Index k = 0; k < v.rows(); ++k) {
    if (joined(k) == split(k)) continue;
    const T difference = std::pow(joined(k), power) - std::pow(split(k), power);
    linear::for_each_element(view(lost), [&](Index i, Index j) { lost(i, j) += v(i, k) * difference * v(j, k); });
  }
  return lost;
}

template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::SelfAdjointEigenSolver::operatorSqrt")]] X matrix_root(
    const Eigen::SelfAdjointEigenSolver<X>& solver) {
  return solver.operatorSqrt() + lost_by_splitting(solver, typename X::Scalar(0.5));
}

template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::SelfAdjointEigenSolver::operatorInverseSqrt")]] X inverse_matrix_root(
    const Eigen::SelfAdjointEigenSolver<X>& solver) {
  return solver.operatorInverseSqrt() + lost_by_splitting(solver, typename X::Scalar(-0.5));
}

}  // namespace ebb::eigen
