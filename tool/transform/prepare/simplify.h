#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Straightens control flow and reuses loaded values, on top of the folding that any rebuilding does. With `optimise`,
/// also moves invariant work out of loops and unrolls the shortest, so that small arrays can live in registers.
void simplify(ir::Program& program, ir::Function& function, bool optimise);

/// Whether it is a call to the library's `pow`, with a base of the result's type.
bool is_power(const ir::Op& op);

}  // namespace ebb::transform
