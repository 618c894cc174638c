// A loop may test every element, and keep a flag or a count for a choice that comes after it.
#pragma once

#include "analysis/ties/control.h"

namespace ebb::analysis {

/// A bool that follows from tests of equality.
struct Outcome {
  const ir::Value* value;
  bool general;  ///< What it is where their sides differ.
};

/// The flags that the loops round a test give, and the tests of whether a count that they give is zero.
llvm::SmallVector<Outcome, 2> find_tallies(const Outcome& test, const Outline& outline);

}  // namespace ebb::analysis
