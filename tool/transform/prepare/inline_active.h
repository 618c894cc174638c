// The passes that choose which calls of a module to inline.
#pragma once

#include "analysis/analyses.h"
#include "transform/prepare/preparation.h"

namespace ebb::transform {

/// Expands the rule of each active call that has one, and inlines the other active calls that are worth it, within a
/// budget for the whole module. `asked` is the form that the request would like.
void inline_active_calls(ir::Module& module, const ir::Form& asked, analysis::Analyses& analyses,
                         Preparation& preparation);

/// Only the entry's loops can be fused. So a recursion that branches in a loop has its first level moved there, and
/// then needs a tape for one branch at a time. Gives whether there was any.
bool peel_recursion(ir::Module& module);

/// Inlines a small function into itself, once. Half of its calls, and the records that they save, then become blocks of
/// the caller. Gives whether it did.
bool unfold_recursion(ir::Module& module, ir::Function& function);

}  // namespace ebb::transform
