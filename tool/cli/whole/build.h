// `ebb compile --whole-program`. A source is compiled as it stands, and its object keeps the command. The derivatives
// are made when such objects are linked, as only then is it known which files the program has.
#pragma once

#include "cli/whole/program.h"

namespace ebb::cli {

/// Runs a command that compiles, links, or does both. Gives its exit status.
llvm::Expected<int> build_whole_program(const Words& command, llvm::ArrayRef<std::string> launcher,
                                        const Installation& installation, const Options& options);

}  // namespace ebb::cli
