#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Differentiates the square of an abs, a hypot or a square root as the smooth function that it is, so that it has its
/// curvature at zero. Gives whether it found one.
bool smooth_squares(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
