// Time-stepping loops, whose tapes would outgrow the cache. Such a loop runs in blocks of steps. Only the state at the
// start of each block is kept, and the reverse sweep runs each block again just before reversing it.
#pragma once

#include "ir/polynomial.h"
#include "transform/tape_plan.h"

namespace ebb::transform {

struct Checkpoints {
  /// The objects from before the loop that it overwrites. Restoring them is invisible, as they never escape.
  ir::Values state;
  /// Roughly the bytes of tape that one step takes.
  ir::Polynomial tape_per_step;
};

/// For a For of a linearised joint function. Empty unless running it again is safe: it has no effects but on its
/// state, makes no decision on floating values, and reads nothing that changes afterwards.
std::optional<Checkpoints> plan_checkpoints(const ir::Op& loop, const TapePlan& plan, ir::Mode mode);

}  // namespace ebb::transform
