// The user's text that some functions depend on. It follows names and not only the AST, which has lost the macros and
// the aliases, and never had the branches that the preprocessor skipped.
#pragma once

#include "cli/own_files.h"
#include "llvm/ADT/StringSet.h"

namespace ebb::cli {

class Slice {
 public:
  Slice(const clang::Preprocessor& preprocessor, const OwnFiles& own,
        llvm::ArrayRef<const clang::FunctionDecl*> functions);

  /// Notes that the text also depends on whether, and how, this macro is defined. Gives whether that is new.
  bool add_tested(llvm::StringRef macro) { return tested_.insert(macro).second; }

  /// Whether the functions could be others if another branch were taken, from this `#if` to its `#endif`.
  bool depends_on(clang::SourceRange conditional) const;
  /// The compiler's own macros whose values it uses.
  llvm::ArrayRef<const clang::IdentifierInfo*> predefined() const { return predefined_; }
  bool has_parallel_region() const { return has_parallel_region_; }

 private:
  void index(const clang::DeclContext& scope);
  void add(clang::SourceRange range);
  void add(const clang::Stmt* statement);
  void add_name(llvm::StringRef name);
  void add_macro(const clang::IdentifierInfo& name, const clang::MacroInfo& macro);
  bool redefines(llvm::StringRef text) const;

  const clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const OwnFiles& own_;
  /// Outside functions, by name.
  llvm::StringMap<std::vector<clang::SourceRange>> declarations_;
  llvm::DenseSet<const clang::Decl*> variables_;
  std::vector<clang::SourceRange> used_;
  /// The `#include`s that lead to those.
  llvm::DenseSet<clang::SourceLocation> includes_;
  llvm::StringSet<> names_;
  llvm::StringSet<> tested_;
  /// Of the functions and their classes.
  llvm::StringSet<> defined_;
  std::vector<const clang::IdentifierInfo*> predefined_;
  bool has_parallel_region_ = false;
};

/// As it follows `#define`.
llvm::StringRef definition_of(const clang::Preprocessor& preprocessor, const clang::MacroInfo& macro);

}  // namespace ebb::cli
