#pragma once

#include "analysis/derivative/decisions.h"

namespace ebb::transform {

/// Marks the products, sums and calls that a decision depends on, so that later passes keep their bits, and the
/// calls whose results may tie. With `regroups`, also marks each For whose floating results decide nothing, and so may
/// be summed in another order.
void mark_decisions(ir::Module& module, const analysis::ModRef& mod_ref, bool regroups);

/// Has the host compiler fuse a marked product with a sum exactly where it would in the source.
void pin_contractions(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
