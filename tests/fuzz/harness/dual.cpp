#include "dual.h"

#include <cmath>
#include <cstdlib>
#include <limits>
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

/// The inner dual number, in which partial derivatives are computed.
struct Jet {
  Jet(double given, double derivative = 0) : value(given), along(derivative) {}  // NOLINT(*-explicit-*)
  explicit Jet(const Dual& dual) : Jet(dual.value, dual.along) {}

  /// A function of this one, given its value and its slope.
  Jet mapped(double f, double slope) const { return {f, along != 0 ? slope * along : 0}; }

  double value;
  double along;
};

Jet operator+(Jet a, Jet b) { return {a.value + b.value, a.along + b.along}; }
Jet operator*(Jet a, Jet b) { return {a.value * b.value, a.along * b.value + a.value * b.along}; }
Jet inverse(Jet a) { return a.mapped(1 / a.value, -1 / (a.value * a.value)); }
Jet exp(Jet a) { return a.mapped(std::exp(a.value), std::exp(a.value)); }
Jet log(Jet a) { return a.mapped(std::log(a.value), 1 / a.value); }

Jet pow(Jet a, Jet b) {
  const double f = std::pow(a.value, b.value);
  return a.mapped(f, b.value == 0 ? 0 : b.value * std::pow(a.value, b.value - 1)) + b.mapped(0, f * std::log(a.value));
}

// The chain rule for f(a, b), given both partial derivatives and a bound on the second derivatives.
Dual chain(double f, Dual a, Jet partial_a, Dual b, Jet partial_b, double curvature) {
  const double by_a = partial_a.value;
  const double by_b = partial_b.value;
  Dual result(f);
  result.along = (a.count > 0 ? by_a * a.along : 0) + (b.count > 0 ? by_b * b.along : 0);
  result.error = std::fabs(by_a) * a.error + std::fabs(by_b) * b.error + std::fabs(f);
  result.size = std::fabs(by_a) * a.size + std::fabs(by_b) * b.size;
  result.slope_error = std::fabs(by_a) * a.slope_error + std::fabs(by_b) * b.slope_error + result.size +
                       curvature * (a.error + b.error + 1) * (a.size + b.size);
  // Three times the bound on the second derivatives is one on the third.
  const double size = a.size + b.size;
  result.curve_size = std::fabs(by_a) * a.curve_size + std::fabs(by_b) * b.curve_size + curvature * size * size;
  result.curve_error = std::fabs(by_a) * a.curve_error + std::fabs(by_b) * b.curve_error + result.curve_size +
                       curvature * (2 * size * (a.slope_error + b.slope_error) +
                                    (a.error + b.error + 1) * (a.curve_size + b.curve_size + 3 * size * size));
  evaluation.work += kWorkOfOperation + a.count + b.count;
  if (evaluation.work > kMostWork) std::_Exit(kTooLong);
  evaluation.in_doubt |= !std::isfinite(f);
  if (evaluation.in_doubt || a.count + b.count == 0) return result;

  Dual::Tangent* merged = allocate(a.count + b.count);
  result.tangents = merged;
  for (std::size_t i = 0, j = 0; i < a.count || j < b.count;) {
    const bool from_a = j == b.count || (i < a.count && a.tangents[i].input <= b.tangents[j].input);
    const std::size_t input = from_a ? a.tangents[i].input : b.tangents[j].input;
    const auto term = [](Jet partial, const Dual::Tangent& tangent) {
      return partial * Jet(tangent.slope, tangent.curve);
    };
    Jet sum = from_a ? term(partial_a, a.tangents[i++]) : 0;
    if (j < b.count && b.tangents[j].input == input) sum = sum + term(partial_b, b.tangents[j++]);
    merged[result.count++] = {input, sum.value, sum.along};
  }
  return result;
}

// This bounds the curvature of each function below, over the arguments that the grammars give it.
Dual smooth(double f, Dual a, Jet by_a, Dual b = Dual(0), Jet by_b = 0) {
  return chain(f, a, by_a, b, by_b, 2 * (1 + std::fabs(by_a.value) + std::fabs(by_b.value)));
}

// Copies of one value tie at any precision. Other close values may not.
double difference(Dual a, Dual b) {
  const bool are_copies = a.value == b.value && a.error == b.error && a.slope_error == b.slope_error;
  const double margin = kTieMargin * evaluation.epsilon * (a.error + b.error);
  const double gap = std::fabs(a.value - b.value);
  const bool may_underflow = gap > 0 && gap < std::numeric_limits<float>::min();
  evaluation.in_doubt |= may_underflow || (!are_copies && gap < margin);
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

Dual::Dual(double constant)
    : value(constant),
      along(0),
      tangents(nullptr),
      count(0),
      error(0),
      size(0),
      slope_error(0),
      curve_size(0),
      curve_error(0) {}

Dual::operator int() const {
  difference(*this, Dual(std::round(value)));
  return evaluation.in_doubt ? 0 : static_cast<int>(value);
}

Dual input(double value, std::size_t index, double direction) {
  Dual result(value);
  result.along = direction;
  result.tangents = &(*allocate(1) = {index, 1, 0});
  result.count = 1;
  result.size = 1;
  return result;
}

Dual operator+(Dual a, Dual b) { return chain(a.value + b.value, a, 1, b, 1, 0); }
Dual operator-(Dual a, Dual b) { return chain(a.value - b.value, a, 1, b, -1, 0); }
Dual operator*(Dual a, Dual b) { return chain(a.value * b.value, a, Jet(b), b, Jet(a), 1); }
Dual operator/(Dual a, Dual b) {
  return smooth(a.value / b.value, a, inverse(Jet(b)), b, -1 * Jet(a) * inverse(Jet(b) * Jet(b)));
}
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
Dual sin(Dual a) { return smooth(std::sin(a.value), a, Jet(a).mapped(std::cos(a.value), -std::sin(a.value))); }
Dual cos(Dual a) { return smooth(std::cos(a.value), a, Jet(a).mapped(-std::sin(a.value), -std::cos(a.value))); }
Dual atan(Dual a) { return smooth(std::atan(a.value), a, inverse(1 + Jet(a) * Jet(a))); }
Dual erf(Dual a) { return smooth(std::erf(a.value), a, 2 * std::numbers::inv_sqrtpi * exp(-1 * Jet(a) * Jet(a))); }
Dual exp(Dual a) { return smooth(std::exp(a.value), a, exp(Jet(a))); }
Dual log(Dual a) { return smooth(std::log(a.value), a, inverse(Jet(a))); }
Dual log1p(Dual a) { return smooth(std::log1p(a.value), a, inverse(1 + Jet(a))); }
Dual sqrt(Dual a) { return smooth(std::sqrt(a.value), a, 0.5 * pow(Jet(a), -0.5)); }

Dual tanh(Dual a) {
  const double slope = 1 / std::pow(std::cosh(a.value), 2);
  return smooth(std::tanh(a.value), a, Jet(a).mapped(slope, -2 * std::tanh(a.value) * slope));
}

Dual pow(Dual a, Dual b) {
  const Jet by_b = b.count == 0 ? 0 : pow(Jet(a), Jet(b)) * log(Jet(a));
  return smooth(std::pow(a.value, b.value), a, Jet(b) * pow(Jet(a), Jet(b) + -1), b, by_b);
}

Dual hypot(Dual a, Dual b) { return sqrt(a * a + b * b); }
Dual fma(Dual a, Dual b, Dual c) { return a * b + c; }

}  // namespace fuzz
