// ebb compile: stands before another compiler in its command, as ccache does, and hands it generated files.
#pragma once

#include "cli/arguments.h"
#include "cli/installation.h"
#include "options.h"

namespace ebb::cli {

/// Runs the command, behind the launcher if there is one, with each source that includes Ebb replaced by its generated
/// file. That is left beside the output. Gives the compiler's exit status.
llvm::Expected<int> compile(const Words& command, llvm::ArrayRef<std::string> launcher,
                            const Installation& installation, Options options, bool is_whole_program);

}  // namespace ebb::cli
