#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Writes powers by small whole numbers as products, which agree with them to a few units in the last place.
void expand_powers(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
