#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Turns the scalars of each Local into SSA values, where all of its uses are loads and stores at constant offsets.
/// Returns whether any load was removed, since that may expose the uses of another Local.
bool mem2reg(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
