#pragma once

#include "frontend/diagnostics.h"

namespace ebb::frontend {

/// Leads from a function in Ebb's headers back to the user's call that caused it to be instantiated.
/// Clang keeps only the innermost step of that chain, so the rest is found by following calls down from the operators.
class RequestSites {
 public:
  RequestSites(clang::ASTContext& context, const Diagnostics& diagnostics)
      : context_(context), diagnostics_(diagnostics) {}

  clang::SourceLocation find(const clang::FunctionDecl& instance);

 private:
  void follow(const clang::FunctionDecl& function, clang::SourceLocation site);

  clang::ASTContext& context_;
  const Diagnostics& diagnostics_;
  llvm::DenseMap<const clang::FunctionDecl*, clang::SourceLocation> sites_;
  bool has_searched_ = false;
};

}  // namespace ebb::frontend
