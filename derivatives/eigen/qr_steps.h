// The derivatives of a QR factorisation, from its result alone. A reflection is its own inverse, so the matrix of each
// step is had again by undoing the steps after it. A step with tau = 0 is the rotation that householder.h describes.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

template <class T>
class QrSteps {
 public:
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

  QrSteps(Matrix factors, Vector taus) : factors_(std::move(factors)), taus_(std::move(taus)) {}

  /// Turns the tangent of the matrix `a` into those of the factors and the taus.
  void push(Matrix a, Matrix& d, T* dtaus) const {
    for (Index k = 0; k < taus_.size(); ++k) {
      const Step step(*this, k);
      const Vector& u = step.u;
      auto column = d.col(k).tail(u.size());
      const T dbeta = column(0) - step.tau * u.dot(column);
      Vector du = Vector::Zero(u.size());
      if (step.beta != 0) du = (u * (column(0) - dbeta) - column) / (step.tau * step.beta);
      du(0) = 0;
      const T dtau = dtaus[k] = -step.tau * step.tau * u.dot(du);
      const bool is_undefined = step.beta == 0 && !column.tail(u.size() - 1).isZero(0);
      column = du;
      column(0) = is_undefined ? kNaN : step.sign * dbeta;
      for (Index j = k + 1; j < d.cols(); ++j) {
        auto x = a.col(j).tail(u.size());
        auto dx = d.col(j).tail(u.size());
        const T along = u.dot(x);
        dx -= (dtau * along + step.tau * (du.dot(x) + u.dot(dx))) * u + (step.tau * along) * du;
        x -= (step.tau * along) * u;
        dx(0) *= step.sign;
      }
    }
  }

  /// Turns the adjoints of the factors and the taus into that of the matrix.
  void pull(Matrix& d, const T* dtaus) const {
    Matrix a = factors_;
    for (Index k = taus_.size(); k-- > 0;) {
      const Step step(*this, k);
      const Vector& u = step.u;
      auto column = d.col(k).tail(u.size());
      Vector du = column;
      T dtau = dtaus[k];
      for (Index j = k + 1; j < d.cols(); ++j) {
        auto x = a.col(j).tail(u.size());
        auto dx = d.col(j).tail(u.size());
        x(0) *= step.sign;
        dx(0) *= step.sign;
        const T along = -u.dot(x);
        const T dalong = u.dot(dx);
        x += (step.tau * along) * u;
        du -= (step.tau * along) * dx + (step.tau * dalong) * x;
        dx -= (step.tau * dalong) * u;
        dtau -= along * dalong;
      }
      // The column was beta (e1 - tau u), and tau = 2 / |u|^2.
      auto x = a.col(k).tail(u.size());
      x = (-step.tau * step.beta) * u;
      x(0) += step.beta;
      const T dbeta = step.sign * column(0);
      if (step.beta == 0) {
        column.tail(u.size() - 1).setConstant(dbeta != 0 ? kNaN : 0);
        continue;
      }
      du = ((step.tau * step.tau * dtau) * u - du) / (step.tau * step.beta);
      du(0) = 0;
      const T across = u.dot(du);
      column = du - (step.tau * (dbeta + across)) * u;
      column(0) += dbeta;
    }
  }

 private:
  static constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();

  /// The reflection 1 - tau u u^T takes a column to beta e1. Then the first row is multiplied by `sign`.
  struct Step {
    Step(const QrSteps& steps, Index k)
        : u(steps.factors_.col(k).tail(steps.factors_.rows() - k)),
          sign(steps.taus_(k) == 0 ? -1 : 1),
          tau(steps.taus_(k) == 0 ? 2 : steps.taus_(k)),
          beta(sign * u(0)) {
      u(0) = 1;
    }

    Vector u;
    T sign;
    T tau;
    T beta;
  };

  Matrix factors_;
  Vector taus_;
};

}  // namespace ebb::eigen
