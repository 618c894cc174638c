#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Where an iteration loads what one just before it has stored, as a recurrence does, makes the loop carry the value.
/// Its adjoint is then carried too, and neither sweep waits for memory. Gives whether there was any.
bool carry_elements(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
