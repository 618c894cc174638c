// The loops whose tapes may be much larger than the memory that they work on, and so are worth checkpoints.
#pragma once

#include "analysis/derivative/homes.h"

namespace ebb::analysis {

/// Outermost first. A loop whose iterations are independent is left out, as it does better in SIMD lanes. Inside
/// another loop or a callee, where a loop starts many times, only one that steps arrays through time is taken.
std::vector<const ir::Op*> find_long_loops(ir::Module& module, const Homes& homes);

}  // namespace ebb::analysis
