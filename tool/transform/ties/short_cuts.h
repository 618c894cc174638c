#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Where a test of equality on varied values only skips work, makes the program take its general path at the tie too. A
/// dry run of both paths decides that, except for a key that the general path replaces. Gives whether it found one.
bool take_general_paths(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
