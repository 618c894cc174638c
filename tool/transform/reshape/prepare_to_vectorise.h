#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Rewrites two things within fused loops so that those can run in SIMD lanes. A copy of a floating array becomes a
/// loop. A loop that runs until some test fails is made to idle until it has failed in every lane.
void prepare_to_vectorise(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
