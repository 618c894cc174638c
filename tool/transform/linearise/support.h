// What a module needs for each form of derivative, beyond having one at all.
#pragma once

#include "analysis/problem.h"
#include "transform/linearise/linearise.h"
#include "transform/request.h"

namespace ebb::transform {

/// The active operations that have a derivative, but not in the module's mode, or not one that can be nested.
std::vector<analysis::Problem> find_unsupported(ir::Module& module, const analysis::Activity& activity,
                                                const analysis::Homes& homes, const BodiesOfRules& rules);

/// Whether all that happens to tangents is in the IR, and so can happen in several directions at once.
bool can_use_vector_mode(ir::Module& module, const analysis::Activity& activity, const analysis::Homes& homes);

/// Whether the IR has every product of a tangent and a partial derivative, as trace_dependence() needs.
bool can_trace(ir::Module& module, const analysis::Activity& activity, const analysis::Homes& homes);

}  // namespace ebb::transform
