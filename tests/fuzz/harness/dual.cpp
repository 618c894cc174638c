#include "dual.h"

#include <cmath>
#include <cstdlib>
#include <memory_resource>
#include <numbers>
#include <utility>

namespace fuzz {
namespace {

// Work is counted in tangents.
constexpr std::size_t kMostWork = 20'000'000, kWorkOfOperation = 20;
constexpr double kTieMargin = 16;

struct Evaluation {
  std::pmr::monotonic_buffer_resource memory;
  std::size_t work = 0;
  double epsilon = 0;
  bool in_doubt = false;
} evaluation;

Dual::Tangent* allocate(std::size_t count) {
  return std::pmr::polymorphic_allocator<Dual::Tangent>(&evaluation.memory).allocate(count);
}

// The chain rule for f(a, b), given both partial derivatives and a bound on the second derivatives.
Dual chain(double f, Dual a, double by_a, Dual b, double by_b, double curvature) {
  Dual result(f);
  result.error = std::fabs(by_a) * a.error + std::fabs(by_b) * b.error + std::fabs(f);
  result.size = std::fabs(by_a) * a.size + std::fabs(by_b) * b.size;
  result.slope_error = std::fabs(by_a) * a.slope_error + std::fabs(by_b) * b.slope_error + result.size +
                       curvature * (a.error + b.error + 1) * (a.size + b.size);
  evaluation.work += kWorkOfOperation + a.count + b.count;
  if (evaluation.work > kMostWork) std::_Exit(kTooLong);
  evaluation.in_doubt |= !std::isfinite(f);
  if (evaluation.in_doubt || a.count + b.count == 0) return result;

  Dual::Tangent* merged = allocate(a.count + b.count);
  result.tangents = merged;
  for (std::size_t i = 0, j = 0; i < a.count || j < b.count;) {
    const bool from_a = j == b.count || (i < a.count && a.tangents[i].input <= b.tangents[j].input);
    Dual::Tangent sum{from_a ? a.tangents[i].input : b.tangents[j].input, 0};
    if (from_a) sum.slope += by_a * a.tangents[i++].slope;
    if (j < b.count && b.tangents[j].input == sum.input) sum.slope += by_b * b.tangents[j++].slope;
    merged[result.count++] = sum;
  }
  return result;
}

// This bounds the curvature of each function below, over the arguments that the grammars give it.
Dual smooth(double f, Dual a, double by_a, Dual b = Dual(0), double by_b = 0) {
  return chain(f, a, by_a, b, by_b, 2 * (1 + std::fabs(by_a) + std::fabs(by_b)));
}

// Copies of one value tie at any precision. Other close values may not.
double difference(Dual a, Dual b) {
  const bool are_copies = a.value == b.value && a.error == b.error && a.slope_error == b.slope_error;
  const double margin = kTieMargin * evaluation.epsilon * (a.error + b.error);
  evaluation.in_doubt |= !are_copies && std::fabs(a.value - b.value) < margin;
  return a.value - b.value;
}

}  // namespace

void begin_evaluation(double epsilon) {
  evaluation.memory.release();
  evaluation.work = 0;
  evaluation.epsilon = epsilon;
  evaluation.in_doubt = false;
}

bool evaluation_is_in_doubt() { return evaluation.in_doubt; }

Dual::Dual(double constant) : value(constant), tangents(nullptr), count(0), error(0), size(0), slope_error(0) {}

Dual::operator int() const {
  difference(*this, Dual(std::round(value)));
  return evaluation.in_doubt ? 0 : static_cast<int>(value);
}

Dual input(double value, std::size_t index) {
  Dual result(value);
  result.tangents = &(*allocate(1) = {index, 1});
  result.count = 1;
  result.size = 1;
  return result;
}

Dual operator+(Dual a, Dual b) { return chain(a.value + b.value, a, 1, b, 1, 0); }
Dual operator-(Dual a, Dual b) { return chain(a.value - b.value, a, 1, b, -1, 0); }
Dual operator*(Dual a, Dual b) { return chain(a.value * b.value, a, b.value, b, a.value, 1); }
Dual operator/(Dual a, Dual b) { return smooth(a.value / b.value, a, 1 / b.value, b, -a.value / (b.value * b.value)); }
Dual operator-(Dual a) { return Dual(0) - a; }
Dual& operator+=(Dual& a, Dual b) { return a = a + b; }
Dual& operator-=(Dual& a, Dual b) { return a = a - b; }
Dual& operator*=(Dual& a, Dual b) { return a = a * b; }
Dual& operator/=(Dual& a, Dual b) { return a = a / b; }
Dual& operator++(Dual& a) { return a += Dual(1); }
Dual operator--(Dual& a, int) { return std::exchange(a, a - Dual(1)); }

bool operator<(Dual a, Dual b) { return difference(a, b) < 0; }
bool operator>(Dual a, Dual b) { return difference(a, b) > 0; }
bool operator<=(Dual a, Dual b) { return difference(a, b) <= 0; }
bool operator>=(Dual a, Dual b) { return difference(a, b) >= 0; }

Dual without_derivative(Dual a) {
  Dual constant(a.value);
  constant.error = a.error;
  return constant;
}

Dual abs(Dual a) {
  if (a < Dual(0)) return -a;
  return a.value > 0 ? a : Dual(0);
}

Dual fmin(Dual a, Dual b) { return a <= b ? a : b; }
Dual fmax(Dual a, Dual b) { return a > b ? a : b; }
Dual sin(Dual a) { return smooth(std::sin(a.value), a, std::cos(a.value)); }
Dual cos(Dual a) { return smooth(std::cos(a.value), a, -std::sin(a.value)); }
Dual tanh(Dual a) { return smooth(std::tanh(a.value), a, 1 / std::pow(std::cosh(a.value), 2)); }
Dual atan(Dual a) { return smooth(std::atan(a.value), a, 1 / (1 + a.value * a.value)); }
Dual erf(Dual a) { return smooth(std::erf(a.value), a, 2 * std::numbers::inv_sqrtpi * std::exp(-a.value * a.value)); }
Dual exp(Dual a) { return smooth(std::exp(a.value), a, std::exp(a.value)); }
Dual log(Dual a) { return smooth(std::log(a.value), a, 1 / a.value); }
Dual log1p(Dual a) { return smooth(std::log1p(a.value), a, 1 / (1 + a.value)); }
Dual sqrt(Dual a) { return smooth(std::sqrt(a.value), a, 0.5 / std::sqrt(a.value)); }

Dual pow(Dual a, Dual b) {
  const double by_b = b.count == 0 ? 0 : std::pow(a.value, b.value) * std::log(a.value);
  return smooth(std::pow(a.value, b.value), a, b.value * std::pow(a.value, b.value - 1), b, by_b);
}

Dual hypot(Dual a, Dual b) { return sqrt(a * a + b * b); }
Dual fma(Dual a, Dual b, Dual c) { return a * b + c; }

}  // namespace fuzz
