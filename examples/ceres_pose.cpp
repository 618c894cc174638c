// Finds where a camera is from the points that it sees, with Ceres Solver and a residual in plain doubles.
// flags: -isystem /usr/include/eigen3
// libraries: -lceres -lglog
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <ebb/ceres.h>

#include <Eigen/Geometry>
#include <cstdio>

namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// The turn is a Gibbs vector: its axis, times the tangent of half its angle.
Vector2d project(const Vector3d& turn, const Vector3d& position, const Vector3d& point) {
  const Eigen::Quaterniond attitude(1, turn.x(), turn.y(), turn.z());
  return (attitude.normalized() * (point - position)).hnormalized();
}

struct Sighting {
  void operator()(const double* turn, const double* position, double* residuals) const {
    Vector2d::Map(residuals) = project(Vector3d(turn), Vector3d(position), point) - seen;
  }

  Vector3d point;
  Vector2d seen;
};

}  // namespace

int main() {
  const Vector3d true_turn(0.1, -0.2, 0.05);
  const Vector3d true_position(1, -0.5, -6);
  Vector3d turn(0, 0, 0);
  Vector3d position(0, 0, -4);

  ceres::Problem problem;
  for (int i = 0; i < 20; ++i) {
    const Vector3d point(std::sin(i), std::cos(3 * i), std::sin(7 * i));
    auto* cost = new ebb::CeresCost<Sighting, 2, 3, 3>({point, project(true_turn, true_position, point)});
    problem.AddResidualBlock(cost, nullptr, turn.data(), position.data());
  }
  ceres::Solver::Summary summary;
  ceres::Solve({}, &problem, &summary);

  std::printf("%s\nturn     %.6f %.6f %.6f\nposition %.6f %.6f %.6f\n", summary.BriefReport().c_str(), turn.x(),
              turn.y(), turn.z(), position.x(), position.y(), position.z());
  return (turn - true_turn).norm() + (position - true_position).norm() < 1e-6 ? 0 : 1;
}
