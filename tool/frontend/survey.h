// What a call in this file may lead to, where its target is chosen at run time.
#pragma once

#include "frontend/clang.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::frontend {

struct Survey {
  /// Reads the whole file, template instances included.
  explicit Survey(clang::ASTContext& context);

  /// Functions and methods that are named other than to be called.
  llvm::SetVector<const clang::FunctionDecl*> address_taken;
  llvm::SetVector<const clang::CXXRecordDecl*> polymorphic_classes;
  /// The functions that the user's own code defines, and its classes.
  std::vector<const clang::FunctionDecl*> definitions;
  std::vector<const clang::RecordDecl*> records;
  /// The variables with static storage that are named other than to be read.
  llvm::DenseSet<const clang::VarDecl*> referred_to;
};

}  // namespace ebb::frontend
