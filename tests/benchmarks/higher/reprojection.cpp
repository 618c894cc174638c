// The Jacobian of a bundle adjustment's residual, by Ebb and by Ceres' Jets, from one template.
#include <ceres/autodiff_cost_function.h>
#include <ceres/rotation.h>
#include <ebb/ebb.h>

#include <cstdio>
#include <vector>

#include "race.h"

namespace {

/// A camera is a rotation vector, a translation, a focal length and two terms of radial distortion.
struct Reprojection {
  template <class T>
  bool operator()(const T* camera, const T* point, T* residual) const {
    T local[3];
    ceres::AngleAxisRotatePoint(camera, point, local);
    for (int j = 0; j < 3; ++j) local[j] += camera[3 + j];
    const T u = -local[0] / local[2];
    const T v = -local[1] / local[2];
    const T r2 = u * u + v * v;
    const T zoom = camera[6] * (1.0 + r2 * (camera[7] + camera[8] * r2));
    residual[0] = zoom * u - seen_u;
    residual[1] = zoom * v - seen_v;
    return true;
  }

  double seen_u;
  double seen_v;
};

struct Evaluation {
  std::array<double, 2> residual;
  std::array<double, 18> by_camera;
  std::array<double, 6> by_point;
};

[[gnu::noinline]] void by_ebb(const Reprojection& functor, const double* camera, const double* point, Evaluation& out) {
  ebb::jacobian<&Reprojection::operator()<double>>(ebb::into(out.by_camera, out.by_point), functor, ebb::wrt(camera, 9),
                                                   ebb::wrt(point, 3), ebb::output(out.residual.data(), 2));
}

// What AutoDiffCostFunction::Evaluate comes to, without its virtual call.
[[gnu::noinline]] void by_jets(const Reprojection& functor, const double* camera, const double* point,
                               Evaluation& out) {
  const double* parameters[] = {camera, point};
  double* jacobians[] = {out.by_camera.data(), out.by_point.data()};
  ceres::internal::AutoDifferentiate<2, ceres::internal::StaticParameterDims<9, 3>>(functor, parameters, 2,
                                                                                    out.residual.data(), jacobians);
}

}  // namespace

int main() {
  constexpr std::size_t kObservations = 256;
  std::vector<double> values(12 * kObservations);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 0.3 * std::sin(3.7 * static_cast<double>(i)) + (i % 12 == 5 || i % 12 == 6 ? 4 : 0);
  const Reprojection functor{0.25, -0.5};
  std::vector<Evaluation> ours(kObservations);
  std::vector<Evaluation> theirs(kObservations);
  const auto all = [&](auto evaluate, std::vector<Evaluation>& out) {
    for (std::size_t i = 0; i < kObservations; ++i) evaluate(functor, &values[12 * i], &values[12 * i + 9], out[i]);
  };
  const auto [ebb, jets] = ebb::bench::race(10, [&] { all(by_ebb, ours); }, [&] { all(by_jets, theirs); });
  double error = 0;
  ebb::for_each_parameter(ours, theirs, [&](double a, double b) { error += std::fabs(a - b); });
  std::printf("Reprojection: Ebb %.1f ns, Jets %.1f ns, %.2f times as fast; they differ by %.1e in all\n",
              1e9 * ebb / kObservations, 1e9 * jets / kObservations, jets / ebb, error);
  return error < 1e-9 ? 0 : 1;
}
