// What the files of a program know each other's functions, variables and classes by.
#pragma once

#include "frontend/survey.h"

namespace ebb::frontend {

/// The linker's name for a function or a variable. That of a constructor or destructor is the one for a base.
std::string symbol_of(const clang::NamedDecl& declaration);

/// The same in every file, in C and C++ alike. A function's type loses its exception specification.
std::string symbol_of(clang::ASTContext& context, clang::QualType type);
std::string symbol_of_class(const clang::CXXRecordDecl& record);

/// The definitions in one file that have external linkage, by symbol.
struct Externals {
  explicit Externals(const Survey& survey);

  llvm::StringMap<const clang::FunctionDecl*> functions;  ///< The user's own.
  llvm::StringMap<const clang::CXXRecordDecl*> polymorphic_classes;
};

/// Something in a file that a call whose target is chosen at run time could lead to.
struct Offer {
  std::string family;  ///< A function's type, or a base of a class.
  std::string target;  ///< The function or the class. Empty if no other file can know it.
};

std::vector<Offer> offers_of(clang::ASTContext& context);

/// Offer::target, for a function or a class.
std::string target_of(const clang::NamedDecl& declaration);

}  // namespace ebb::frontend
