#pragma once

#include "analysis/lanes.h"
#include "ir/cloner.h"

namespace ebb::transform {

/// How far a loop has got.
struct Progress {
  ir::Value* next_index;
  ir::Values sums;
};

/// Builds the loop that runs as many of the planned loop's first iterations as fill all the lanes. Each value takes
/// `parts` vector registers. `outer` gives the copies of values from before the loop.
Progress widen_loop(ir::Builder& builder, const analysis::LanePlan& plan, unsigned parts, const ir::Cloner& outer,
                    bool vector_math);

}  // namespace ebb::transform
