// What derivatives/ says of a library's functions by name, where a rule could not: they are members of class templates,
// or their bodies only need replacing by ones that Ebb can lower.
//
//   [[ebb::stands_for("a::B::f", ...)]]   The function is lowered in place of each that has such a name and its
//                                         parameters. A method's object comes first; for a static member, a pointer to
//                                         its class does, and is never read. It may call the function for its own body.
//   [[ebb::refuses("cure", "a::B::f", ...)]]   Such a function has no derivative, unless a rule or a stand-in fits it.
//                                         A * in a name stands for any text, as in "a::B::*".
//
// A name has no template arguments. A call that is not active still goes to the library's own function.
#pragma once

#include "frontend/attributes.h"
#include "frontend/name_table.h"

namespace ebb::frontend {

class StandIns {
 public:
  StandIns(clang::Sema& sema, llvm::ArrayRef<MarkedFunction> marked);

  /// The definition of the first stand-in that fits, or null.
  const clang::FunctionDecl* find(const clang::FunctionDecl& function);
  /// Why the function has no derivative, and the cure.
  std::optional<std::string> refusal(const clang::FunctionDecl& function) const;

 private:
  const clang::FunctionDecl* match(const clang::FunctionDecl& function);

  clang::Sema& sema_;
  llvm::StringMap<llvm::SmallVector<clang::FunctionDecl*, 1>> candidates_;
  NameTable<llvm::StringRef> cures_;
  llvm::StringSet<> covered_;  ///< The namespaces of which Ebb's own headers have said something.
  llvm::DenseMap<const clang::FunctionDecl*, const clang::FunctionDecl*> found_;
};

/// Says that a library's function has no derivative, and what to do about it.
std::string no_derivative_for(const clang::FunctionDecl& function, llvm::StringRef cure = {});

}  // namespace ebb::frontend
