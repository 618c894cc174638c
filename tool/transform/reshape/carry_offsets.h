#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Makes a loop carry an integer in place of a pointer that never leaves one object, as in a search, or that follows
/// another pointer, as the end of a vector does. Gives whether there was any.
bool carry_offsets(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
