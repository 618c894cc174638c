// Clang parses the source, and another compiler may take other branches of its `#if`s, as may a CUDA device. The
// generated file checks those that the derivatives depend on.
#pragma once

#include "cli/slice.h"

namespace ebb::cli {

class Branches : public clang::PPCallbacks {
 public:
  Branches(clang::Preprocessor& preprocessor, const OwnFiles& own) : preprocessor_(preprocessor), own_(own) {}

  /// Notes a definition that a derivative may have been made from.
  void depend_on(const clang::FunctionDecl& function) { functions_.push_back(&function); }
  /// Goes after the source. `on_device` says whether kernels have derivatives.
  std::string check(bool on_device) const;

 private:
  using Location = clang::SourceLocation;

  struct Test {
    Location at;
    std::string condition;
    bool value;
    /// Each name that it leads to, and what that meant.
    llvm::MapVector<const clang::IdentifierInfo*, const clang::MacroInfo*> names;
  };
  /// From an `#if` to its `#endif`.
  struct Conditional {
    clang::SourceRange range;
    std::vector<Test> tests;
  };

  void Ifdef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Ifndef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void If(Location at, clang::SourceRange condition, ConditionValueKind value) override;
  void Elif(Location at, clang::SourceRange condition, ConditionValueKind value, Location first) override;
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Elifdef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Elifndef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Endif(Location at, Location first) override;
  void HasInclude(Location at, llvm::StringRef name, bool is_angled, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind kind) override;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                        clang::FileID previous, Location at) override;

  void note(Test test);
  void note_name(const clang::IdentifierInfo& name, Test& test) const;
  bool has_changed(const std::pair<const clang::IdentifierInfo*, const clang::MacroInfo*>& name) const;
  std::vector<const Test*> tests_behind(Slice& slice) const;
  std::string check(llvm::ArrayRef<const clang::FunctionDecl*> functions, llvm::StringRef complaint) const;
  std::string check(const Test& test, llvm::StringRef complaint) const;

  clang::Preprocessor& preprocessor_;
  const OwnFiles& own_;
  std::vector<Conditional> open_;
  std::vector<Conditional> closed_;
  /// The quoted names that `__has_include` has found.
  llvm::DenseSet<Location> found_;
  /// The macros that an `#undef` names, in any branch.
  llvm::StringSet<> undefined_;
  std::vector<const clang::FunctionDecl*> functions_;
};

/// The tokens of a preprocessing directive after its name.
std::vector<clang::Token> read_directive(const clang::Preprocessor& preprocessor, clang::SourceLocation name);

}  // namespace ebb::cli
