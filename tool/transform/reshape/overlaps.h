#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::transform {

/// A loop that reads the same elements over and over needs one copy of them for its reverse, unless it may write them
/// too. Where only the run can tell, as for two of the caller's pointers, the loop gets a version for when they are
/// apart. Its loads there say across how many loops they are steady, so nothing may move them before linearisation.
void rule_out_overlaps(ir::Module& module, const analysis::ModRef& mod_ref, const analysis::Activity& activity);

}  // namespace ebb::transform
