// Clang parses the source, and another compiler may take other branches of its `#if`s. The generated file checks those
// that the derivatives depend on.
#pragma once

#include "frontend/clang.h"

namespace ebb::cli {

class Branches : public clang::PPCallbacks {
 public:
  explicit Branches(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// Notes a definition that a derivative may have been made from.
  void depend_on(const clang::FunctionDecl& function);
  /// Goes after the source.
  std::string check() const;

 private:
  using Location = clang::SourceLocation;

  struct Test {
    Location at;
    std::string condition;
    bool value;
    /// Each name in it, and what that meant.
    std::vector<std::pair<const clang::IdentifierInfo*, const clang::MacroInfo*>> names;
  };
  /// From an `#if` to its `#endif`.
  struct Conditional {
    clang::SourceRange range;
    std::vector<Test> tests;
  };

  void InclusionDirective(Location hash, const clang::Token& directive, llvm::StringRef name, bool is_angled,
                          clang::CharSourceRange range, clang::OptionalFileEntryRef file, llvm::StringRef search_path,
                          llvm::StringRef relative_path, const clang::Module* module, bool imported,
                          clang::SrcMgr::CharacteristicKind kind) override;
  void Ifdef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Ifndef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void If(Location at, clang::SourceRange condition, ConditionValueKind value) override;
  void Elif(Location at, clang::SourceRange condition, ConditionValueKind value, Location first) override;
  void Endif(Location at, Location first) override;

  /// The source and what it includes in quotes. A library's branches for different compilers mean the same.
  bool is_own(Location at) const;
  void note(Location first, Test test);
  void depend_on(const clang::Stmt* statement);
  bool matters(clang::SourceRange conditional) const;

  clang::Preprocessor& preprocessor_;
  llvm::DenseSet<clang::FileEntryRef> quoted_;
  llvm::MapVector<Location, Conditional> conditionals_;
  llvm::DenseSet<const clang::Decl*> variables_;
  std::vector<clang::SourceRange> used_;
};

/// The tokens of a preprocessing directive after its name.
std::vector<clang::Token> read_directive(const clang::Preprocessor& preprocessor, clang::SourceLocation name);

}  // namespace ebb::cli
