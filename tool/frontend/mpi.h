// What MPI's functions do with their arguments, which their types do not say.
#pragma once

#include "frontend/clang.h"
#include "ir/symbol.h"

namespace ebb::frontend {

bool is_mpi(const clang::FunctionDecl& function);

/// Its handles hold none of the program's values, and its buffers are seen by other processes.
void describe_mpi(const clang::FunctionDecl& function, ir::Native& native);

/// For one call, given the types that its arguments had before they became `void*`.
void narrow_mpi(llvm::ArrayRef<clang::QualType> arguments, ir::Native& native);

}  // namespace ebb::frontend
