#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// A zero adjoint needs guarding only from a partial derivative that is not finite. So each iteration of a scalar,
/// innermost loop tests all its partials at once, and if they are finite runs a copy of itself that has no guards.
void skip_guards(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
