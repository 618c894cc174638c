#pragma once

#include "ir/module.h"

namespace ebb::transform {

struct Sweeps {
  /// Takes the primal parameters and the shadow pointers. Gives the primal results and shadow pointers, then a record.
  ir::Function* forward = nullptr;
  /// Takes the record and an adjoint for each tangent result. Gives one for each tangent parameter.
  /// Null for a joint entry, whose forward sweep does both and gives no record.
  ir::Function* reverse = nullptr;
};

/// Reverse mode. Splits each linearised function into a forward sweep, which saves what the linear operations need,
/// and a reverse sweep, which runs their transposes backwards. The first function is the entry, and is so in the
/// result. A nested one takes no checkpoints, and skips no work on zeros, whose outer derivatives may not be zero.
std::vector<Sweeps> transpose(const ir::Module& module, llvm::ArrayRef<ir::Function*> linearised, bool optimise);

}  // namespace ebb::transform
