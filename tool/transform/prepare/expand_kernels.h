#pragma once

#include "analysis/derivative/homes.h"

namespace ebb::transform {

/// The active calls to kernels of linear algebra that must be replaced by their plain loops, because the kernels' own
/// derivatives cannot serve. Expects all other inlining to be done, so that the analyses are as precise as they get.
llvm::DenseSet<const ir::Op*> find_calls_to_expand(ir::Module& module, const ir::Form& asked,
                                                   const analysis::PointsTo& points_to,
                                                   const analysis::Activity& activity, const analysis::Homes& homes);

}  // namespace ebb::transform
