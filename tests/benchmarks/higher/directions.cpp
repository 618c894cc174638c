// One workload's tangent against its function, and its Hessian-vector product against its gradient, at both scales.
// Compiled with -DWORKLOAD=gmm -DHEADER='"gmm.h"'. Exits with 1 if either is wrong.
#include <ebb/ebb.h>

#include <cstdio>
#include <numeric>
#include <vector>

#include "race.h"

#include HEADER

namespace {

using Vector = std::vector<double>;
using WORKLOAD::Data;
using WORKLOAD::objective;

[[gnu::noinline]] double function(const Vector& x, const Data& data) { return objective(x.data(), data); }

[[gnu::noinline]] std::pair<double, double> tangent(const Vector& x, const Vector& v, const Data& data) {
  return ebb::forward<objective>(ebb::active(x.data(), v.data(), x.size()), data);
}

[[gnu::noinline]] void gradient(const Vector& x, Vector& dx, const Data& data) {
  std::fill(dx.begin(), dx.end(), 0.0);
  ebb::reverse<objective>(ebb::active(x.data(), dx.data(), x.size()), data);
}

[[gnu::noinline]] void product(const Vector& x, const Vector& v, Vector& hv, const Data& data) {
  ebb::hessian_vector_product<objective>(ebb::into(hv), ebb::active(x.data(), v.data(), x.size()), data);
}

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

// Against central differences of the gradient. A step that crosses a kink spoils them, so the best of several counts.
double error_of_product(const Vector& x, const Vector& v, const Vector& hv, const Data& data) {
  double best = 1;
  for (const double step : {1e-6, 1e-8, 1e-10}) {
    Vector error = hv;
    Vector moved = x;
    Vector dx = x;
    for (const double side : {step, -step}) {
      for (std::size_t i = 0; i < x.size(); ++i) moved[i] = x[i] + side * v[i];
      gradient(moved, dx, data);
      for (std::size_t i = 0; i < x.size(); ++i) error[i] -= dx[i] / (2 * side);
    }
    best = std::fmin(best, std::sqrt(dot(error, error) / dot(hv, hv)));
    if (best < 1e-5) break;
  }
  return best;
}

}  // namespace

int main() {
  bool right = true;
  for (const int scale : {0, 1}) {
    const auto problem = WORKLOAD::make(scale);
    const Vector& x = problem.x;
    const Data& data = problem.data;
    Vector v = x;
    for (std::size_t i = 0; i < v.size(); ++i) v[i] = std::sin(1.0 + 3.7 * static_cast<double>(i));
    Vector dx = x;
    Vector hv = x;
    volatile double sink = 0;
    const auto [plain, forward, reverse, second] = ebb::bench::race(
        scale == 0 ? 30 : 1, [&] { sink = function(x, data); }, [&] { sink = tangent(x, v, data).second; },
        [&] { gradient(x, dx, data); }, [&] { product(x, v, hv, data); });
    const double errors = std::fabs(tangent(x, v, data).second - dot(dx, v)) / std::sqrt(dot(dx, dx) * dot(v, v)) +
                          error_of_product(x, v, hv, data);
    right = right && errors < 1e-4;
    std::printf("%d\t%.1e\t%.3f\t%.3f\n", scale, errors, forward / plain, second / reverse);
  }
  return right ? 0 : 1;
}
