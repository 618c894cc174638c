#pragma once

#include "analysis/points_to.h"

namespace ebb::transform {

/// Marks each For whose floating results may be summed in another order: those that reach no comparison and no integer,
/// a choice of minimum or maximum aside. Rounding can then change no path that the program takes.
void mark_regroupable_sums(ir::Module& module, const analysis::PointsTo& points_to);

}  // namespace ebb::transform
