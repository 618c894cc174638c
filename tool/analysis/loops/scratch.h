#pragma once

#include "analysis/loops/sums.h"
#include "analysis/memory/alias.h"
#include "ir/polynomial.h"

namespace ebb::analysis {

/// The bytes of a Local or an Allocate.
ir::Polynomial size_of_object(const ir::Op& allocation);

enum class Scratch : std::uint8_t {
  No,
  Written,   ///< Each iteration writes all that it reads, before reading it.
  Zeroed,    ///< Each iteration first writes the same elements, and the rest stay zero.
  Bordered,  ///< Likewise, but the rest keep what they were given before the loop.
};

/// Whether each iteration of the loop does without what the others leave in `root`, a Local or an Allocate from
/// before the loop. Its address is at most lent, and nothing reads it afterwards. Where the loop is nested in others,
/// it must be so for them too.
Scratch as_scratch(ir::Value* root, const ir::Op& loop, const Aliasing& aliasing, const Uses& uses);

}  // namespace ebb::analysis
