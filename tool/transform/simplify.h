#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Straightens control flow and reuses loaded values, on top of the folding that any rebuilding does. With `optimise`,
/// also moves invariant work out of loops and unrolls the shortest, so that small arrays can live in registers.
void simplify(ir::Program& program, ir::Function& function, bool optimise);

}  // namespace ebb::transform
