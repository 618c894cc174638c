#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Tells the runtime whenever the sides of a comparison of varied values are equal. Gives whether there is one.
bool note_ties(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
