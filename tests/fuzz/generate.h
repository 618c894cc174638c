#pragma once

#include "grammar.h"
#include "program_text.h"

namespace fuzz {

/// Draws a program from the rule `start`. The same grammar and seed give the same program everywhere.
Program generate(const Grammar& grammar, const std::string& start, const Check& check, std::uint64_t seed);

}  // namespace fuzz
