#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Where a loop carries a pointer that never leaves one object, as a search does, makes it carry a subscript. Gives
/// whether there was any.
bool carry_offsets(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
