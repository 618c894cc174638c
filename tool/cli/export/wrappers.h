// The plain functions that stand for a function's derivative in an export.
#pragma once

#include "frontend/clang.h"

namespace ebb::cli {

/// A function to export, as the command line names it: "loss", or "loss(weights, bias)".
struct Choice {
  std::string name;
  std::vector<std::string> parameters;  ///< Those to differentiate. Where there are none, all that can be.

  static Choice parse(llvm::StringRef text);
};

struct Wrappers {
  std::string declarations;
  std::string definitions;
  /// The classes and enumerations in their signatures.
  llvm::SetVector<const clang::TagDecl*> types;

  /// Declares a function of the source as it is.
  void declare(const clang::FunctionDecl& function);
  llvm::Error add_derivative(const clang::FunctionDecl& function, llvm::ArrayRef<std::string> chosen);
};

}  // namespace ebb::cli
