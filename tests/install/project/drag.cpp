#include "drag.h"

#include "air.h"

namespace {

double rounded(double x) { return std::round(x); }

// Nothing calls it, which no compiler may warn of.
[[ebb::derivative_of(rounded)]] auto straight_through(double x) {
  return ebb::with_pullback(rounded(x), [](double v) { return v; });
}

}  // namespace

double drag(double speed) { return kDensity * std::pow(rounded(speed), EXPONENT); }
