#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Where only the first and last iterations of an innermost loop can meet a boundary, as in `i > 0 ? u[i - 1] : 0` or
/// `u[(i + 1) % n]`, runs those two apart. The rest then have no such tests, and their subscripts are affine.
void split_boundaries(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
