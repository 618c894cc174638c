#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Gives each parallel team its own versions of the sweeps that it calls. In a team that `adds_later`, and in those
/// versions, each addition to a shadow goes to the share's own increments, and any other access first settles them.
/// Expects finished sweeps, as other passes take the runtime's calls for unknown effects. Gives the new versions.
std::vector<ir::Function*> separate_shares(ir::Program& program, llvm::ArrayRef<ir::Function*> sweeps);

}  // namespace ebb::transform
