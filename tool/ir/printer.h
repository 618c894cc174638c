#pragma once

#include "ir/ir.h"
#include "llvm/Support/raw_ostream.h"

namespace ebb::ir {

/// Writes a function as text, for debugging and for tests.
void print(llvm::raw_ostream& out, const Function& function);

}  // namespace ebb::ir
