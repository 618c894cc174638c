#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Makes a hit in a table of varied keys throw, unless this derivative has made the entry for the same variable. Gives
/// whether the function has such a table.
bool check_hits(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
