// Differentiates a program that is about to be linked.
#pragma once

#include "cli/arguments.h"
#include "cli/installation.h"
#include "llvm/Support/Error.h"
#include "options.h"

namespace ebb::cli {

/// Answers the requests of the link's objects, from the sources of all that they reach. Those that gain code are
/// compiled again, into the folder, and the command is changed to link them.
llvm::Error differentiate_program(Words& command, const std::string& folder, const Installation& installation,
                                  const Options& options);

}  // namespace ebb::cli
