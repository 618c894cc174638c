// [[differentiable]], [[no_derivative]], [[derivative_of]], [[ebb::accessor]] and the marks of stand_ins.h: how they
// are parsed and found again.
#pragma once

#include "frontend/clang.h"

namespace ebb::frontend {

enum class Mark : std::uint8_t { Differentiable, NoDerivative, Accessor, DerivativeOf, StandsFor, Refuses };

/// Whether any declaration of the function, parameter or field carries the mark.
bool has_mark(const clang::Decl* declaration, Mark mark);

/// One use of a mark on a function.
struct MarkedFunction {
  Mark mark;
  clang::FunctionDecl* function;
  clang::SourceLocation location;
  llvm::SmallVector<clang::Expr*, 1> targets;  ///< The mark's arguments.
};

/// Every function marked so far, in a precompiled header too, in source order.
std::vector<MarkedFunction> marked_functions(clang::ASTContext& context);

}  // namespace ebb::frontend
