// Each form of operator in device code. What is also for the host is run there, against known derivatives.
#include <ebb/ebb.h>

#include <cmath>
#include <cstdio>
#include <vector>

__host__ __device__ double morse(double r, double depth, int power) {
  const double bond = 1 - exp(-r);
  return depth * pow(bond, power) + fabs(r) * rsqrt(depth);
}

// Its loop needs a tape.
__host__ __device__ float polynomial(const float* coefficients, int count, float x) {
  float powers[3] = {x, x * x, x * x * x};
  float sum = 0;
  for (int i = 0; i < count; ++i) sum = sum * powers[i % 3] + coefficients[i];
  return sum;
}

struct Spring {
  __host__ __device__ double energy(double length) const { return turns * stiffness * pow(length - rest, 2.0) / 2; }

  double stiffness;
  int turns;
  double rest;
};

__device__ float only_here(float x, float y) { return __expf(x) * sinf(y) + std::sqrt(x) + fmaxf(x, y) + pow(y, 3); }

__host__ __device__ void derivatives(double r, double* found) {
  const auto [d_r, d_depth] = ebb::gradient<morse>(r, 4.0, 2);
  const float coefficients[3] = {1, 2, 3};
  float d_coefficients[3] = {};
  float x = static_cast<float>(2 * r);
  float d_x = 0;
  const float value =
      ebb::reverse<polynomial>(ebb::seed(2), ebb::active(coefficients, d_coefficients, 3), 3, ebb::active(x, d_x));
  const Spring spring{5, 2, 0.25};
  const auto [energy, d_spring] = ebb::value_and_gradient<&Spring::energy>(ebb::wrt(spring), r);
  int i = 0;
  for (const double each : {d_r, d_depth, double{value}, double{d_coefficients[0]}, double{d_x}, energy, d_spring.rest,
                            static_cast<double>(d_spring.turns)})
    found[i++] = each;
}

__global__ void kernel(double* found) {
  derivatives(found[threadIdx.x], found);
  const auto both = ebb::gradient<only_here>(1.0F, static_cast<float>(found[0]));
  found[8] = std::get<0>(both) + std::get<1>(both);
}

// A file with kernels may have derivatives for the host too.
double squares(const std::vector<double>& x) {
  double sum = 0;
  for (const double value : x) sum += value * value;
  return sum;
}

int main() {
  const double bond = 1 - std::exp(-1.0);
  const double expected[] = {8 * bond * (1 - bond) + 0.5, bond * bond - 0.0625, 51, 64, 208, 2.8125, -7.5, 2, 6};
  double found[9] = {};
  derivatives(1, found);
  found[8] = ebb::gradient<squares>(std::vector<double>{1, 3})[1];
  int faults = 0;
  for (int i = 0; i < 9; ++i) {
    if (std::abs(found[i] - expected[i]) < 1e-12) continue;
    std::printf("number %d is %g, not %g\n", i, found[i], expected[i]);
    ++faults;
  }
  return faults;
}
