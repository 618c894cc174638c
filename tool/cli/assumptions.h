// The derivatives in a generated file are of the program as Clang saw it. Compiled with other flags, the source beside
// them could be another program, so the file checks that it is not.
#pragma once

#include <map>
#include <string>

#include "cli/own_files.h"

namespace ebb::cli {

class Assumptions : public clang::PPCallbacks {
 public:
  Assumptions(clang::Preprocessor& preprocessor, const OwnFiles& own) : preprocessor_(preprocessor), own_(own) {}

  /// Goes before the source: each macro that the user's code consults is as the command line left it.
  std::string check_macros() const;
  /// Those of them that the command line defines, for a file that is to be compiled without it.
  std::string define_macros() const;

  // These go after the source.
  /// Types are laid out as they were.
  std::string check_layouts() const;
  /// So are the standard library's, which keep their layouts from one release to the next.
  std::string check_library() const;
  /// The library's functions are those that were differentiated.
  std::string check_release() const;

 private:
  using Location = clang::SourceLocation;

  void Ifdef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void Ifndef(Location at, const clang::Token& name, const clang::MacroDefinition& macro) override;
  void If(Location at, clang::SourceRange condition, ConditionValueKind value) override;
  void Elif(Location at, clang::SourceRange condition, ConditionValueKind value, Location first) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange range,
                    const clang::MacroArgs* arguments) override;

  bool is_in_system(Location at) const;
  void note(Location at, const clang::IdentifierInfo& name);
  bool is_before_source(Location at) const;
  std::string require_as_now(llvm::ArrayRef<llvm::StringRef> names) const;

  clang::Preprocessor& preprocessor_;
  const OwnFiles& own_;
  /// Null for a macro that the command line does not define.
  std::map<llvm::StringRef, const clang::MacroInfo*> consulted_;
};

}  // namespace ebb::cli
