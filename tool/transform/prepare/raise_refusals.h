#pragma once

#include "analysis/derivative/activity.h"

namespace ebb::transform {

/// Replaces each active call that is refused only at run time, such as one to an unknown override, by an exception.
/// What such a call might have done then holds back nothing round it. Gives whether there was any.
bool raise_refusals(ir::Program& program, ir::Function& function, const analysis::Activity& activity);

}  // namespace ebb::transform
