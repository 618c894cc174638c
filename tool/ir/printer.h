// Writes IR as text that ir/parser.h reads back.
#pragma once

#include "ir/module.h"
#include "llvm/Support/raw_ostream.h"

namespace ebb::ir {

/// The functions, after a declaration of each other function and global that they name.
void print(llvm::raw_ostream& out, llvm::ArrayRef<const Function*> functions);

}  // namespace ebb::ir
