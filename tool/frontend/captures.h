// Where the containers in a rule's closure are, so that the runtime can count their memory against the tape budget.
#pragma once

#include "frontend/speller.h"

namespace ebb::frontend {

/// An instance of ebb::detail::Captures. It leaves out what cannot be named or measured, as inside a std::function.
std::string describe_captures(const clang::ASTContext& context, Speller& speller, clang::QualType closure);

}  // namespace ebb::frontend
