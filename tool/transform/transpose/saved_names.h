// What a loop saves, in the user's words, for the remarks.
#pragma once

#include "transform/transpose/tape.h"

namespace ebb::transform {

/// Such as "2 × an element of u, a quotient, a decision".
std::string list_saved(llvm::ArrayRef<Residual> saved);

}  // namespace ebb::transform
