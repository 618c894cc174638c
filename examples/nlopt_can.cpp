// Finds the can that holds a litre in the least metal, with NLopt and functions that compute only their values.
// libraries: -lnlopt
#include <ebb/nlopt.h>

#include <cmath>
#include <cstdio>
#include <nlopt.hpp>
#include <vector>

namespace {

// x is the radius and the height, in centimetres.
double area(const double* x) { return 2 * M_PI * x[0] * (x[0] + x[1]); }
double shortfall(const double* x, const double& volume) { return 1 - M_PI * x[0] * x[0] * x[1] / volume; }

}  // namespace

int main() {
  double volume = 1000;
  nlopt::opt optimiser(nlopt::LD_MMA, 2);
  optimiser.set_min_objective(ebb::nlopt_function<area>, nullptr);
  optimiser.add_inequality_constraint(ebb::nlopt_function<shortfall>, &volume, 1e-10);
  optimiser.set_lower_bounds(0.1);
  optimiser.set_xtol_rel(1e-8);

  std::vector<double> x{10, 10};
  double least = 0;
  optimiser.optimize(x, least);
  std::printf("radius %.4f cm, height %.4f cm, area %.2f cm^2\n", x[0], x[1], least);
  // The best can is as tall as it is wide.
  return std::abs(x[1] - 2 * x[0]) < 1e-3 ? 0 : 1;
}
