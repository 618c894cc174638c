#include "comparison.h"

#include <cmath>
#include <limits>
#include <span>
#include <sstream>
#include <stdexcept>

namespace fuzz {

// How far beyond the oracle's first-order bound a number may be.
constexpr double kSlack = 16;

void Gradient::add(double weight, const Dual& output) {
  // A slope that cancels to nothing still has its tangent, so one with none must be exactly zero.
  const double error = std::fabs(weight) * output.error_of(order_);
  for (const Dual::Tangent& tangent : std::span(output.tangents, output.count)) {
    slopes_[tangent.input].value += weight * tangent.slope.derivative(order_ - 1);
    slopes_[tangent.input].error += error;
  }
}

Expected Gradient::along(const std::vector<double>& direction) const {
  Expected sum{0, 0};
  for (std::size_t i = 0; i < slopes_.size(); ++i)
    sum = {sum.value + direction[i] * slopes_[i].value, sum.error + slopes_[i].error};
  return sum;
}

void Comparison::compare(const char* prefix, std::size_t index, double actual, Expected expected) {
  const double allowed = kSlack * epsilon_ * expected.error;
  const double size = std::fabs(expected.value);
  is_sharp_ &= allowed <= 0.1 * (1 + size);
  // A first-order bound means nothing once it is large.
  is_bounded_ &= allowed <= 10 * (1 + size) && size < 1e12;
  if (std::fabs(actual - expected.value) <= allowed + std::numeric_limits<float>::min() || !first_.empty()) return;
  std::ostringstream text;
  text.precision(12);
  text << prefix << name_(index) << " is " << actual << ", not " << expected.value << " within " << allowed;
  first_ = text.str();
}

Verdict Comparison::verdict() const {
  if (is_bounded_ && !first_.empty()) return {Outcome::Mismatch, first_};
  return {is_sharp_ && is_bounded_ ? Outcome::Right : Outcome::Inconclusive, ""};
}

Verdict unless_thrown(bool may_refuse, const std::function<Verdict()>& judge) {
  try {
    return judge();
  } catch (const std::exception& exception) {
    const bool is_refusal = dynamic_cast<const std::invalid_argument*>(&exception) != nullptr;
    return {may_refuse && is_refusal ? Outcome::Inconclusive : Outcome::Exception, exception.what()};
  }
}

}  // namespace fuzz
