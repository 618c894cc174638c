// Which of a file's own variables unseen code may reach, although it cannot name them. It may have been handed a
// variable's address, anywhere in the file; or it may call back a function that names the variable.
#pragma once

#include "frontend/mentions.h"

namespace ebb::frontend {

class Escapes {
 public:
  /// Reads the user's code in the file, template instances included. `differentiated` is mentions_of_derivatives().
  Escapes(clang::ASTContext& context, const Mentions& differentiated);

  bool includes(const clang::VarDecl& variable) const { return escaped_.contains(variable.getCanonicalDecl()); }

 private:
  llvm::DenseSet<const clang::Decl*> escaped_;
};

}  // namespace ebb::frontend
