// The C++ for the rows of ir/intrinsics.def.
#pragma once

#include "ir/ir.h"

namespace ebb::emit {

/// A call to the intrinsic from an operation with these operands, in which $0, $1, ... stand for them.
std::string spell(const ir::Function& intrinsic, llvm::ArrayRef<ir::Value*> operands);

std::string spell(ir::Kept kept);

/// Whether the name is one that the call of some intrinsic uses.
bool is_used_by_intrinsics(llvm::StringRef name);

}  // namespace ebb::emit
