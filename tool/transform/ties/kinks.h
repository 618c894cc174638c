#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Where several comparisons are of one quantity, as in `max(a, b)` and `abs(a - b)`, makes them all take the same side
/// of its tie. Only those that change no value are altered. Gives whether any was.
bool align_kinks(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
