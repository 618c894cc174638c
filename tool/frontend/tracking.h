// Functions whose derivatives the runtime takes: those with a rule that is not scalar, and the members of a class that
// is differentiated as a whole. Each is bodiless in the IR, and has a second spelling for where it is active.
#pragma once

#include "frontend/native.h"
#include "frontend/rules.h"

namespace ebb::frontend {

/// Whether the function is one of those members.
bool is_tracked_member(const clang::FunctionDecl& function);

/// These complete what describe_function() has given. A destructor needs no rule.
ir::Treatment track_member(Speller& speller, const clang::FunctionDecl& function, ir::Native& native);
ir::TrackedRule track_rule(Speller& speller, const clang::FunctionDecl& function, const Rule& rule, ir::Native& native);

/// If the function is an instance of the runtime's bilinear(), describes it and makes `native` call its kernel.
std::optional<ir::TrackedRule> track_bilinear(Speller& speller, const clang::FunctionDecl& function,
                                              ir::Native& native);

}  // namespace ebb::frontend
