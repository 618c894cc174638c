#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Gives each linear value of a derivative a SIMD lane for each of ir::kDirections directions. Expects all of its
/// functions, which have been linearised for that width, and so address shadows that are that many times as large.
/// With `is_unguarded`, no zero is guarded from a partial derivative that is not finite.
void use_vector_mode(ir::Program& program, llvm::ArrayRef<ir::Function*> functions, bool is_unguarded);

}  // namespace ebb::transform
