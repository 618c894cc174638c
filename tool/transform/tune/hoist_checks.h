#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Moves each check of an access (see ir/access_check.h) out of the loops in which its address is affine, and joins
/// those of neighbouring accesses. The accesses that are checked stay exactly the same, so no new check can fail.
void hoist_checks(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
