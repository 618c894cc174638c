#pragma once

#include "analysis/vectors/vector_plan.h"
#include "ir/cloner.h"

namespace ebb::transform {

/// Builds the loop as it was, over some of its iterations, from the sums so far.
using ScalarLoop = llvm::function_ref<ir::Values(ir::Value* lower, ir::Value* upper, llvm::ArrayRef<ir::Value*> sums)>;

/// Runs as many of the planned loop's iterations as fill all the lanes, and the others by `rest`. Gives its results.
/// Each value takes `parts` vector registers. `outer` gives the copies of values from before the loop.
ir::Values vectorise_loop(ir::Builder& builder, const analysis::VectorPlan& plan, unsigned parts,
                          const ir::Cloner& outer, bool vector_math, ScalarLoop rest);

}  // namespace ebb::transform
