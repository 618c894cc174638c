#pragma once

#include "analysis/loops/fusion.h"

namespace ebb::transform {

/// Rewrites the entry so that no tangent leaves the planned operations: each hands its terms straight to the result,
/// through Contribute, and is marked to be reversed as it runs. Each iteration gets its own scratch, on the tape.
void fuse_sweeps(ir::Module& module, const analysis::FusionPlan& plan, const analysis::Activity& activity);

}  // namespace ebb::transform
