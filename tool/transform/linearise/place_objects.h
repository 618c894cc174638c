#pragma once

#include "ir/module.h"

namespace ebb::transform {

/// Takes the objects that a linearised function both makes and frees off the heap, so that a repeated call causes no
/// heap traffic. One that must last until its block is reversed goes on the tape; any other comes from the pool.
void place_objects(ir::Program& program, ir::Function& function, ir::Mode mode);

}  // namespace ebb::transform
