// What must be known of another compiler for Clang to read a source as that one does.
#pragma once

#include "clang/Tooling/CompilationDatabase.h"
#include "cli/arguments.h"
#include "cli/installation.h"

namespace ebb::cli {

/// The compiler of a command, under that command's flags. It is asked, because a wrapper, a specs file, the environment
/// and its own configuration can each add to them.
class Host {
 public:
  struct Reading {
    bool is_c = false;
    bool is_clang = false;
    long standard = 0;  ///< The value of __cplusplus, or of __STDC_VERSION__.
    // For Clang, before and after the command's own flags.
    Words first;
    Words last;
  };

  explicit Host(llvm::ArrayRef<std::string> command);

  /// Its target, standard, include folders, macros and forced includes.
  llvm::Expected<Reading> reading(const Installation& installation, bool as_c = false) const;
  /// Whether it defines the macro as it reads the source. Empty if it cannot preprocess the source.
  llvm::Expected<std::optional<bool>> defines(llvm::StringRef macro, const std::string& source, bool as_cxx) const;

 private:
  struct Answer {
    bool succeeded;
    std::string text;
  };

  llvm::Expected<Answer> ask(const Words& question) const;

  /// Without its sources and outputs.
  Words command_;
};

/// The command with which Clang reads the source as the host does under those arguments, in the current folder.
clang::tooling::CompileCommand command_for(const std::string& source, const Arguments& arguments,
                                           const Host::Reading& host);

llvm::Expected<Words> with_response_files(const Words& command);

/// Gives the exit status. The redirections are those of llvm::sys::ExecuteAndWait.
llvm::Expected<int> execute(llvm::ArrayRef<std::string> command,
                            llvm::ArrayRef<std::optional<llvm::StringRef>> redirections = {},
                            std::optional<llvm::ArrayRef<llvm::StringRef>> environment = std::nullopt);

}  // namespace ebb::cli
