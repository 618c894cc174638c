// The declarations that running some code may use: those that it names, and those that the functions among them name.
#pragma once

#include "frontend/clang.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::frontend {

class Mentions {
 public:
  /// Says which functions' bodies are searched.
  using Enters = bool (*)(const clang::FunctionDecl&);
  explicit Mentions(Enters enters) : enters_(enters) {}

  Mentions& add(const clang::Stmt* code);
  Mentions& add(const clang::Decl* used);
  /// Adds what overrides, in these classes, each virtual method that is mentioned.
  Mentions& add_overrides(llvm::ArrayRef<const clang::CXXRecordDecl*> classes);

  /// Whether any that is a `Kind` passes the test.
  template <class Kind, class Test>
  bool any(Test test) const {
    return llvm::any_of(found_, [&](const clang::Decl* used) {
      const auto* typed = clang::dyn_cast<Kind>(used);
      return typed != nullptr && test(*typed);
    });
  }
  /// Whether the code takes a pointer to what may be floating values for a pointer to bytes.
  bool views_bytes() const { return views_bytes_; }
  bool contains(const clang::Decl& declaration) const { return found_.contains(declaration.getCanonicalDecl()); }
  llvm::ArrayRef<const clang::Decl*> all() const { return found_.getArrayRef(); }

 private:
  Enters enters_;
  bool views_bytes_ = false;
  llvm::SetVector<const clang::Decl*> found_;
};

/// Neither a library's nor Ebb's.
bool is_users(const clang::FunctionDecl& function);

/// Whether the function is defined elsewhere, and nothing is declared of what it does.
bool is_unseen(const clang::FunctionDecl& function);

/// What the functions that this file differentiates mention, as far as the user's own code shows.
Mentions mentions_of_derivatives(clang::ASTContext& context);

}  // namespace ebb::frontend
