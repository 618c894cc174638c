#pragma once

#include "ir/builder.h"
#include "transform/ties/context.h"

namespace ebb::transform {

/// Finds the loops that run until a residual is small. Where one ends at its first test, its derivative is taken from
/// steps that it is forced to make, if a dry run shows that those converge. Otherwise it is Lost. Gives whether it
/// found such a loop.
bool watch_convergence(const TieContext& context, ir::Function& function);

/// The tangent of a Lost, from the copy of its condition and the tangents of its value and its residual.
ir::Value* linearise_lost(ir::Builder& builder, const ir::Op& lost, ir::Value* condition, ir::Value* tangent,
                          ir::Value* change, const ir::Form& form);

}  // namespace ebb::transform
