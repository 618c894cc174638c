#pragma once

#include "registry.h"

namespace ebb::bench {

/// A gradient whose error reaches this is wrong.
inline constexpr double error_limit = 1e-5;

/// The largest relative error of `gradient` at the instance's point: in the value, or against central differences
/// along a few random directions. A NaN counts as 1.
double gradient_error(const Instance& instance, const Gradient& gradient);

}  // namespace ebb::bench
