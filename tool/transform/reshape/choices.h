// Passes for values that are chosen, not computed: minima and maxima.
#pragma once

#include "analysis/derivative/activity.h"

namespace ebb::transform {

/// Replaces each Custom operation that returns one of its inputs, and pays that input, by a plain Select.
void dissolve_choices(ir::Program& program, ir::Function& function);

/// Makes each loop that searches for a best candidate carry only the winner's index, and works that one candidate out
/// again afterwards. The loop is then not active, and needs neither a tape nor a reverse. Leaves alone any loop that
/// has effects, or whose candidates depend on earlier iterations. Returns whether there was any.
bool save_winners(ir::Program& program, ir::Function& function, const analysis::Activity& activity);

}  // namespace ebb::transform
