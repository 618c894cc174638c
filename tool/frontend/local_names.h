// Names, in namespace ebb::detail, for the classes and static variables inside functions.
//
// A name is added to the AST, which is enough where that AST is compiled. For another compiler, the CLI also edits its
// copy of the source so that the same name works there; it can do so only in the main file, outside any template.
#pragma once

#include "frontend/clang.h"

namespace ebb::frontend {

/// Whether an edit can name the class or the variable.
bool can_name_by_edit(const clang::NamedDecl& local);

/// The offset, in the main file, after the statement that declares one that an edit can name.
unsigned end_of_declaration(const clang::NamedDecl& local);

void name_type(clang::Sema& sema, const clang::TagDecl& tag, llvm::StringRef name);

/// Whether more than a constant is needed to bring the static variable to life.
bool is_initialised_on_first_use(const clang::VarDecl& variable);

/// Whether the variable's initialiser means the same outside its function.
bool is_self_contained(const clang::VarDecl& variable);

/// Adds a function of that name that initialises the variable, if it has not been, and gives its address as void*.
void name_static(clang::Sema& sema, const clang::VarDecl& variable, llvm::StringRef name);

struct LocalNames {
  /// Text to insert in the main file, by offset.
  std::map<unsigned, std::string> insertions;
  /// Goes after the source, and before the generated code.
  std::string definitions;
};

/// What another compiler needs for those of the names added so far that the generated code uses.
LocalNames export_local_names(clang::ASTContext& context, llvm::StringRef generated);

}  // namespace ebb::frontend
