#pragma once

#include "analysis/derivative/outside.h"

namespace ebb::transform {

/// Keeps the adjoints of outside memory in blocks, if it can. A loop nest then gets a version that starts by finding a
/// window for each such array: one shadow for all that it touches there. Linearisation makes each access through that
/// root use the window, so nothing may simplify the module in between.
void open_windows(ir::Module& module, const analysis::ModRef& mod_ref, const analysis::Homes& homes);

}  // namespace ebb::transform
