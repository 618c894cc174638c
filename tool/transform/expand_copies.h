#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Writes the copies of floating arrays within fused loops as loops of their own, which can run in SIMD lanes.
void expand_copies(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
