// What MPI's functions do with their arguments, which their types do not say.
#pragma once

#include "frontend/clang.h"
#include "ir/symbol.h"

namespace ebb::frontend {

bool declares_mpi(const clang::ASTContext& context);
bool is_mpi(const clang::FunctionDecl& function);

/// Its handles lead only to memory that MPI has been lent, and its buffers are seen by other processes.
void describe_mpi(const clang::FunctionDecl& function, ir::Native& native);

/// A function that gives a datatype or a request may have put in it the addresses that it is handed.
void describe_user_of_mpi(const clang::FunctionDecl& function, ir::Native& native);

/// For one call, given the types that its arguments had before they became `void*`.
void narrow_mpi(clang::Preprocessor& preprocessor, llvm::ArrayRef<clang::QualType> arguments, ir::Native& native);

}  // namespace ebb::frontend
