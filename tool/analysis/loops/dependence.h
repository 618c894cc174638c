// Whether a store can hit the element that a load reads, where both go through one pointer.
#pragma once

#include "ir/ir.h"

namespace ebb::analysis {

/// With both in the same iteration of every loop that holds the two.
bool may_hit_in_same_iteration(const ir::Op& writer, const ir::Op& load);

enum class Iterations : std::uint8_t { Later, Any };

/// With the writer in a later iteration of `loop` than the load, or in any. The loop holds the two.
bool may_hit_across(const ir::Op& writer, const ir::Op& load, const ir::Op& loop, Iterations which);

}  // namespace ebb::analysis
