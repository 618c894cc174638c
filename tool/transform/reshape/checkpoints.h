#pragma once

#include "analysis/derivative/homes.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::transform {

/// Marks the loops that may take checkpoints, and has the module tell the runtime's Journal all that a replay of them
/// needs. Whether one does take any is decided as it runs, by the tape budget. No access to memory may be
/// moved between this and linearisation.
void allow_checkpoints(ir::Module& module, const analysis::ModRef& mod_ref, const analysis::Homes& homes);

}  // namespace ebb::transform
