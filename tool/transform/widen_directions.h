#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Gives each linear value of a derivative a SIMD lane for each of ir::kDirections directions. Expects all of its
/// functions, which have been linearised for that width, and so address shadows that are that many times as large.
/// With `is_hasty`, no zero is guarded from a partial derivative that is not finite.
void widen_directions(ir::Program& program, llvm::ArrayRef<ir::Function*> functions, bool is_hasty);

}  // namespace ebb::transform
