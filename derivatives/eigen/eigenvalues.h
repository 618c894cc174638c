// EigenSolver, for a real matrix that need not be symmetric. A simple eigenvalue with the right vector v and the left
// vector w moves by w^T da v / w^T v. The vectors have arbitrary lengths and phases, and no derivatives here.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

#include <complex>
#include <memory>

namespace ebb::eigen {

/// The matrices are column-major, and have no gaps. The values are pairs of real and imaginary parts.
template <class X, class T>
Eigen::EigenSolver<X> solve_general(Index size, const T* a, T* values, T* vectors) {
  Eigen::EigenSolver<X> solver(X(MapOf<T, false>(const_cast<T*>(a), size, size, Eigen::OuterStride<>(size))));
  const bool is_done = solver.info() == Eigen::Success;
  for (Index k = 0; k < 2 * size; ++k)
    values[k] =
        is_done ? reinterpret_cast<const T*>(solver.eigenvalues().data())[k] : std::numeric_limits<T>::quiet_NaN();
  for (Index k = 0; k < size * size; ++k)
    vectors[k] = is_done ? solver.pseudoEigenvectors()(k % size, k / size) : std::numeric_limits<T>::quiet_NaN();
  return solver;
}

template <class X, class T>
Eigen::ComputationInfo general_eigenvalues(Index size, const T* a, T* values, T* vectors) {
  return solve_general<X>(size, a, values, vectors).info();
}

/// Each eigenvalue's vectors, scaled so that w^T v = 1. They are NaN for one that cannot be told from another.
template <class T>
struct BothVectors {
  using Matrix = Eigen::Matrix<std::complex<T>, Eigen::Dynamic, Eigen::Dynamic>;

  // The inverse of the right vectors would be spoilt by any defective eigenvalue, so the left ones are found apart.
  template <class X>
  BothVectors(const Eigen::EigenSolver<X>& solver, const X& a)
      : right(Matrix::Constant(a.rows(), a.rows(), std::numeric_limits<T>::quiet_NaN())), left(right) {
    const Eigen::EigenSolver<X> transposed(X(a.transpose()));
    if (solver.info() != Eigen::Success || transposed.info() != Eigen::Success) return;
    const auto v = solver.eigenvectors();
    const auto w = transposed.eigenvectors();
    const T rounding = 1000 * std::numeric_limits<T>::epsilon() * a.norm();
    for (Index k = 0; k < a.rows(); ++k) {
      const std::complex<T> value = solver.eigenvalues()(k);
      Index match = 0;
      T gap = std::numeric_limits<T>::infinity();
      for (Index j = 0; j < a.rows(); ++j) {
        if (j != k) gap = std::min(gap, std::abs(solver.eigenvalues()(j) - value));
        if (std::abs(transposed.eigenvalues()(j) - value) < std::abs(transposed.eigenvalues()(match) - value))
          match = j;
      }
      // Its reciprocal is the eigenvalue's condition number.
      const std::complex<T> overlap = w.col(match).cwiseProduct(v.col(k)).sum();
      if (!(gap * std::abs(overlap) > rounding)) continue;
      right.col(k) = v.col(k);
      left.col(k) = w.col(match) / overlap;
    }
  }

  Matrix right;
  Matrix left;
};

template <class X, class T>
[[derivative_of(general_eigenvalues)]] auto general_eigenvalues_derivative(Index size, const T* a, T* values,
                                                                           T* vectors) {
  const Shape shape = Shape::by_columns(size, size, size);
  const Shadow<T> da = reads(a, size * size);
  const Shadow<T> dvalues = writes(values, 2 * size);
  const Shadow<T> dvectors = writes(vectors, size * size);
  const Eigen::EigenSolver<X> solver = solve_general<X>(size, a, values, vectors);
  const auto both = std::make_shared<const BothVectors<T>>(solver, X(map<false>(View(a, shape))));
  const auto differential = [=] {
    const View<T> d(da.data(), shape);
    for (Index k = 0; k < size; ++k) {
      std::complex<T> sum = 0;
      linear::for_each_element(d, [&](Index i, Index j) { sum += both->left(i, k) * d(i, j) * both->right(j, k); });
      dvalues.data()[2 * k] = sum.real();
      dvalues.data()[2 * k + 1] = sum.imag();
    }
    std::fill_n(dvectors.data(), dvectors.size(), std::numeric_limits<T>::quiet_NaN());
  };
  return with_derivatives(solver.info(), differential, [=] {
    const View<T> d(da.data(), shape);
    for (Index k = 0; k < size; ++k) {
      const std::complex<T> weight(dvalues.data()[2 * k], -dvalues.data()[2 * k + 1]);
      for (Index j = 0; j < size && weight != T(0); ++j) {
        const std::complex<T> factor = weight * both->right(j, k);
        for (Index i = 0; i < size; ++i) d(i, j) += (factor * both->left(i, k)).real();
      }
    }
    if (std::any_of(dvectors.data(), dvectors.data() + dvectors.size(), [](T adjoint) { return adjoint != 0; }))
      std::fill_n(d.data, d.span(), std::numeric_limits<T>::quiet_NaN());
  });
}

/// Reaches the solver's protected members.
template <class X>
struct GeneralSolver : Eigen::EigenSolver<X> {
  using Square = Eigen::Matrix<typename X::Scalar, X::RowsAtCompileTime, X::RowsAtCompileTime>;

  static void run(Eigen::EigenSolver<X>& solver, const Square& a, bool shows_vectors) {
    auto& values = solver.*&GeneralSolver::m_eivalues;
    values.resize(a.rows());
    Square vectors = a;
    solver.*& GeneralSolver::m_info = general_eigenvalues<X>(
        a.rows(), a.data(), reinterpret_cast<typename X::Scalar*>(values.data()), vectors.data());
    if (shows_vectors) solver.*& GeneralSolver::m_eivec = vectors;
    solver.*& GeneralSolver::m_isInitialized = true;
    solver.*& GeneralSolver::m_eigenvectorsOk = shows_vectors;
  }
};

template <class X, class Given, IfReal<X> = true>
[[ebb::stands_for("Eigen::EigenSolver::compute")]] auto& compute_eigenvalues(Eigen::EigenSolver<X>& solver,
                                                                             const Eigen::EigenBase<Given>& given,
                                                                             bool shows_vectors) {
  eigen_assert(given.rows() == given.cols());
  GeneralSolver<X>::run(solver, given.derived(), shows_vectors);
  return solver;
}

[[ebb::refuses("use only the eigenvalues, or SelfAdjointEigenSolver", "Eigen::EigenSolver::eigenvectors")]] void
general_eigenvectors();

}  // namespace ebb::eigen
