#pragma once

#include "ir/ir.h"
#include "llvm/Support/Error.h"

namespace ebb::ir {

/// Checks that each value is in scope where it is used, that types agree, and that linear values are used linearly.
/// A failure is a fault in Ebb, never in the user's program.
llvm::Error verify(const Function& function);

}  // namespace ebb::ir
