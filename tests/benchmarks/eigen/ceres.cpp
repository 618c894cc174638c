// The time that Ceres takes to evaluate residuals and Jacobians, through Ebb's adapter and through its own Jets.
#include <ceres/autodiff_cost_function.h>
#include <ceres/rotation.h>
#include <ebb/ceres.h>

#include <Eigen/Geometry>
#include <cstdio>

#include "timing.h"

namespace {

using Eigen::VectorXd;

/// A point of an exponential curve.
struct Curve {
  template <class T>
  bool operator()(const T* slope, const T* offset, T* residual) const {
    residual[0] = seen - exp(slope[0] * seen + offset[0]);
    return true;
  }
  double seen;
};

/// A camera with radial distortion sees a point.
struct Reprojection {
  template <class T>
  bool operator()(const T* camera, const T* point, T* residuals) const {
    T p[3];
    ceres::AngleAxisRotatePoint(camera, point, p);
    const T x = -(p[0] + camera[3]) / (p[2] + camera[5] + 5.0);
    const T y = -(p[1] + camera[4]) / (p[2] + camera[5] + 5.0);
    const T square = x * x + y * y;
    const T scale = camera[6] * (1.0 + square * (camera[7] + camera[8] * square));
    residuals[0] = scale * x - seen;
    residuals[1] = scale * y + seen;
    return true;
  }
  double seen;
};

/// An edge of a pose graph, in Eigen. A pose is a position and a quaternion.
struct Edge {
  template <class T>
  bool operator()(const T* from, const T* to, T* residuals) const {
    using Vector = Eigen::Matrix<T, 3, 1>;
    const Eigen::Quaternion<T> back = Eigen::Quaternion<T>(from + 3).conjugate();
    Vector::Map(residuals) = seen * (back * (Vector(to) - Vector(from)));
    Vector::Map(residuals + 3) = 2.0 * (back * Eigen::Quaternion<T>(to + 3)).vec();
    return true;
  }
  double seen;
};

bool all_agree = true;

template <class Functor, int Residuals, int First, int Second>
void measure(const char* name) {
  const VectorXd x = VectorXd::Random(First + Second);
  const double* blocks[] = {x.data(), x.data() + First};
  const auto evaluate = [&](const ceres::CostFunction* volatile cost, VectorXd& out) {
    double* jacobians[] = {out.data() + Residuals, out.data() + Residuals * (1 + First)};
    cost->Evaluate(blocks, out.data(), jacobians);
  };
  const ceres::AutoDiffCostFunction<Functor, Residuals, First, Second> with_jets(new Functor{0.5});
  const ebb::CeresCost<Functor, Residuals, First, Second> with_ebb(new Functor{0.5});
  VectorXd a(Residuals * (1 + First + Second));
  VectorXd b(a.size());
  const auto [jets, ebb] = least_times([&] { evaluate(&with_jets, a); }, [&] { evaluate(&with_ebb, b); });
  const bool agree = a.isApprox(b, 1e-12);
  all_agree = all_agree && agree;
  std::printf("%-20s %9.1f %9.1f %9.2f%s\n", name, 1000 * jets, 1000 * ebb, jets / ebb, agree ? "" : "  WRONG");
}

}  // namespace

int main() {
  std::printf("\n%-20s %9s %9s %9s\n", "", "Jets ns", "Ebb ns", "speed-up");
  measure<Curve, 1, 1, 1>("curve");
  measure<Reprojection, 2, 9, 3>("reprojection");
  measure<Edge, 6, 7, 7>("pose graph edge");
  return all_agree ? 0 : 1;
}
