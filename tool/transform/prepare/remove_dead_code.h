#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Keeps only what a result or a visible effect depends on. That drops unused results of branches and loops, objects
/// that are written but never read, and cleanups that no exception can reach.
void remove_dead_code(ir::Program& program, ir::Function& function);

}  // namespace ebb::transform
