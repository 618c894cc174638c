// What must be known of another compiler for Clang to read a source as that one does.
#pragma once

#include "cli/arguments.h"

namespace ebb::cli {

struct Host {
  bool is_clang = false;
  /// For Clang: the host's target, its standard library, and the standard that it follows under the given flags.
  Words flags;
};

/// Asks the compiler, which is run by those words.
llvm::Expected<Host> inspect_host(llvm::ArrayRef<std::string> compiler, const Arguments& arguments);

/// Gives the exit status. The redirections are those of llvm::sys::ExecuteAndWait.
llvm::Expected<int> execute(llvm::ArrayRef<std::string> command,
                            llvm::ArrayRef<std::optional<llvm::StringRef>> redirections = {});

}  // namespace ebb::cli
