#include "dual.h"

#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory_resource>
#include <numbers>
#include <utility>

namespace fuzz {
namespace {

using Jet = Dual::Jet;
using Bounds = Dual::Bounds;
/// Of a function about a point. The error of the highest derivative needs one order more.
using Expansion = Series<kHighestOrder + 2>;

// Work is counted in tangents.
constexpr std::size_t kMostWork = 12'000'000, kWorkOfOperation = 20;
constexpr double kTieMargin = 16;

struct Evaluation {
  std::pmr::monotonic_buffer_resource memory;
  std::size_t work = 0;
  double epsilon = 0;
  bool avoids_ties = false;
  bool in_doubt = false;
  bool has_stopped_derivative = false;
} evaluation;

Dual::Tangent* allocate(std::size_t count) {
  return std::pmr::polymorphic_allocator<Dual::Tangent>(&evaluation.memory).allocate(count);
}

/// Gives the result the tangents by_a da + by_b db. Each factor is a number or a jet.
template <class Factor>
Dual chain(Dual result, const Factor& by_a, const Dual& a, const Factor& by_b, const Dual& b) {
  evaluation.work += kWorkOfOperation + a.count + b.count;
  if (evaluation.work > kMostWork) std::_Exit(kTooLong);
  evaluation.in_doubt |= !std::isfinite(result.value());
  if (evaluation.in_doubt || a.count + b.count == 0) return result;

  Dual::Tangent* merged = allocate(a.count + b.count);
  result.tangents = merged;
  for (std::size_t i = 0, j = 0; i < a.count || j < b.count;) {
    const bool from_a = j == b.count || (i < a.count && a.tangents[i].input <= b.tangents[j].input);
    const std::size_t input = from_a ? a.tangents[i].input : b.tangents[j].input;
    Jet sum = from_a ? by_a * a.tangents[i++].slope : Jet{};
    if (j < b.count && b.tangents[j].input == input) sum = sum + by_b * b.tangents[j++].slope;
    merged[result.count++] = {input, sum};
  }
  return result;
}

/// Adds one operation's own rounding to the error that its operands hand on.
Dual rounded(const Jet& jet, const Bounds& size, const Bounds& inherited, bool is_exact) {
  const Bounds error = inherited + size.with_constant(is_exact ? 0 : std::fabs(jet[0]));
  Dual result(0);
  result.jet = jet;
  result.size = size.with_constant(std::fabs(jet[0]) + evaluation.epsilon * error[0]);
  result.error = error;
  return result;
}

// A sum or a product with so few digits is exact in single precision, even if it is regrouped or fused.
bool is_exact(double result, const Dual& a, const Dual& b) {
  const double scaled = result * 256;
  return a.error[0] == 0 && b.error[0] == 0 && std::fabs(result) < 256 && scaled == std::trunc(scaled);
}

Dual sum(const Dual& a, double sign, const Dual& b) {
  const Jet jet = a.jet + sign * b.jet;
  return chain(rounded(jet, a.size + b.size, a.error + b.error, is_exact(jet[0], a, b)), 1.0, a, sign, b);
}

// The terms of a higher derivative may cancel, so its size is taken to exceed one plus the slope. Likewise a slope may
// be computed as 1 - y y, and be off by as much as a rounding error in the argument makes it.
Dual mapped(const Expansion& f, const Dual& a) {
  Expansion size{};
  for (std::size_t k = 1; k < size.size(); ++k) size[k] = std::fabs(f[k]) + (k > 1 ? 1 + std::fabs(f[1]) : 0);
  Bounds slope = size.differentiated().of(a.size);
  slope[0] += size.derivative(2) * evaluation.epsilon * a.error[0];
  const Dual result = rounded(f.of(a.jet), size.of(a.size), slope * a.error + slope.with_constant(0), false);
  return chain(result, f.differentiated().of(a.jet), a, Jet{}, Dual(0));
}

Expansion identity_at(double x) { return {{x, 1}}; }

Expansion power_at(double x, double exponent) {
  Expansion f{};
  double binomial = 1;
  for (std::size_t k = 0; k < f.size() && binomial != 0; ++k) {
    const double lowered = exponent - static_cast<double>(k);
    f[k] = binomial * std::pow(x, lowered);
    binomial *= lowered / static_cast<double>(k + 1);
  }
  return f;
}

/// The solution of f' = slope(f) that starts at `value`, by Picard's iteration.
template <class Slope>
Expansion solution(double value, Slope slope) {
  Expansion f{{value}};
  for (std::size_t k = 1; k < f.size(); ++k) f = slope(f).integrated(value);
  return f;
}

Expansion exp_at(double x) {
  return solution(std::exp(x), [](const Expansion& f) { return f; });
}

Expansion wave(double value, double slope) {
  return solution(value, [&](const Expansion& f) { return (-1 * f).integrated(slope); });
}

// Copies of one value tie at any precision, and so do values that are exact. Other close values may not.
double difference(const Dual& a, const Dual& b) {
  const bool are_copies = a.value() == b.value() && a.error == b.error;
  const double margin = kTieMargin * evaluation.epsilon * (a.error[0] + b.error[0]);
  const double gap = std::fabs(a.value() - b.value());
  const bool may_underflow = gap > 0 && gap < std::numeric_limits<float>::min();
  const bool is_avoided = evaluation.avoids_ties && gap == 0 && a.count + b.count > 0;
  evaluation.in_doubt |= may_underflow || is_avoided || (!are_copies && gap < margin);
  return a.value() - b.value();
}

}  // namespace

void begin_evaluation(double epsilon) {
  evaluation.memory.release();
  evaluation.work = 0;
  evaluation.epsilon = epsilon;
  evaluation.in_doubt = evaluation.has_stopped_derivative = false;
}

void avoid_ties() { evaluation.avoids_ties = true; }

bool evaluation_is_in_doubt() { return evaluation.in_doubt; }
bool evaluation_has_stopped_derivative() { return evaluation.has_stopped_derivative; }

Dual::Dual(double constant) : jet{{constant}}, tangents(nullptr), count(0), size{{std::fabs(constant)}}, error{} {}

Dual::operator int() const {
  difference(*this, Dual(std::round(value())));
  return evaluation.in_doubt ? 0 : static_cast<int>(value());
}

Dual input(double value, std::size_t index, double direction) {
  Dual result(value);
  result.jet[1] = direction;
  result.tangents = &(*allocate(1) = {index, {{1}}});
  result.count = 1;
  result.size[1] = 1;
  return result;
}

Dual operator+(Dual a, Dual b) { return sum(a, 1, b); }
Dual operator-(Dual a, Dual b) { return sum(a, -1, b); }

Dual operator*(Dual a, Dual b) {
  const Jet jet = a.jet * b.jet;
  const Dual result = rounded(jet, a.size * b.size, a.size * b.error + b.size * a.error, is_exact(jet[0], a, b));
  return chain(result, b.jet, a, a.jet, b);
}

Dual operator/(Dual a, Dual b) { return a * mapped(power_at(b.value(), -1), b); }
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
  evaluation.has_stopped_derivative |= a.count > 0;
  Dual constant(a.value());
  constant.size[0] = a.size[0];
  constant.error[0] = a.error[0];
  return constant;
}

Dual abs(Dual a) {
  if (a < Dual(0)) return -a;
  return a.value() > 0 ? a : Dual(0);
}

Dual fmin(Dual a, Dual b) { return a <= b ? a : b; }
Dual fmax(Dual a, Dual b) { return a > b ? a : b; }
Dual sin(Dual a) { return mapped(wave(std::sin(a.value()), std::cos(a.value())), a); }
Dual cos(Dual a) { return mapped(wave(std::cos(a.value()), -std::sin(a.value())), a); }
Dual exp(Dual a) { return mapped(exp_at(a.value()), a); }
Dual log(Dual a) { return mapped(power_at(a.value(), -1).integrated(std::log(a.value())), a); }
Dual log1p(Dual a) { return mapped(power_at(1 + a.value(), -1).integrated(std::log1p(a.value())), a); }
Dual sqrt(Dual a) { return mapped(power_at(a.value(), 0.5), a); }

Dual tanh(Dual a) {
  return mapped(solution(std::tanh(a.value()), [](const Expansion& f) { return Expansion{{1}} + -1 * f * f; }), a);
}

Dual atan(Dual a) {
  const Expansion divisor = Expansion{{1}} + identity_at(a.value()) * identity_at(a.value());
  return mapped(power_at(divisor[0], -1).of(divisor).integrated(std::atan(a.value())), a);
}

Dual erf(Dual a) {
  const Expansion exponent = -1 * identity_at(a.value()) * identity_at(a.value());
  return mapped((2 * std::numbers::inv_sqrtpi * exp_at(exponent[0]).of(exponent)).integrated(std::erf(a.value())), a);
}

Dual pow(Dual a, Dual b) {
  return b.count == 0 && b.error[0] == 0 ? mapped(power_at(a.value(), b.value()), a) : exp(b * log(a));
}

Dual hypot(Dual a, Dual b) { return sqrt(a * a + b * b); }
Dual fma(Dual a, Dual b, Dual c) { return a * b + c; }

}  // namespace fuzz
