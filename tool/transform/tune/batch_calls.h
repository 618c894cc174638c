#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Takes the mathematical functions out of a recurrence, so that they can run in SIMD lanes though it cannot. The loop
/// runs in batches. Calls that do not depend on what it carries go before each batch, and those that lead only to sums
/// go after. Gives whether any loop changed.
bool batch_calls(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
