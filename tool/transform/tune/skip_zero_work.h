#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Where a branch gives adjoints that are zero unless it is taken, moves the work that follows from them under its
/// condition. A term that is rarely added then costs a test, not an update of each shadow. Expects transposed IR.
void skip_zero_work(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
