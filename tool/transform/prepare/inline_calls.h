#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Replaces each call for which `choose` gives a function by that function's body. Returns whether there was any.
bool inline_calls(ir::Program& program, ir::Function& function,
                  llvm::function_ref<const ir::Function*(const ir::Op&)> choose);

}  // namespace ebb::transform
