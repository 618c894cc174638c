#pragma once

#include "driver/front_end.h"

namespace ebb::driver {

/// Leads from a function in Ebb's headers back to the user's call that caused it to be instantiated.
/// Clang keeps only the innermost step of that chain, so the rest is found by following calls down from the operators.
class RequestSites {
 public:
  RequestSites(clang::ASTContext& context, const Diagnostics& diagnostics)
      : context_(context), diagnostics_(diagnostics) {}

  clang::SourceLocation find(const clang::FunctionDecl& instance);
  /// The inline functions, templates and variables of headers that lead to it, which other files may define too.
  llvm::ArrayRef<const clang::NamedDecl*> sharers(const clang::FunctionDecl& instance);

 private:
  struct Uses {
    clang::SourceLocation first;
    llvm::SmallSetVector<const clang::NamedDecl*, 1> sharers;
  };

  const Uses& uses_of(const clang::FunctionDecl& instance);
  void follow(const clang::FunctionDecl& function, clang::SourceLocation site, const clang::NamedDecl* sharer);

  clang::ASTContext& context_;
  const Diagnostics& diagnostics_;
  llvm::DenseMap<const clang::FunctionDecl*, Uses> uses_;
  bool has_searched_ = false;
};

}  // namespace ebb::driver
