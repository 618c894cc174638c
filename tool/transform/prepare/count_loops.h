#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Turns each Loop whose trip count is known on entry into a For, and its induction variables, pointers included, into
/// functions of the index. Expects simplified IR, in which an invariant bound has left its loop.
/// Returns whether there was any.
bool count_loops(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
