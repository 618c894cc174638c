// ebb rules: the registry of custom derivatives.
#pragma once

#include "cli/commands.h"

namespace ebb::cli {

/// The headers that bring Ebb's own rules and need no other library's.
Words own_registry(const Installation& installation);

/// Prints a line for each function that has a rule in any of the sources: the function, the rule's parameters, and
/// where the rule is.
llvm::Error list_rules(llvm::ArrayRef<Source> sources, const Installation& installation);

}  // namespace ebb::cli
