#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Marks each team For of a linearised function as parallel, and so its reverse too, if its shares can run at once.
/// Where it `is_transposed`, tangents that several shares read are first handed out in private copies. The transpose of
/// that is to add the copies up, in order, so the result is the same in every run. A team whose tangents cannot be
/// found in advance is instead marked to add later, for separate_shares().
void run_on_threads(ir::Program& program, ir::Function& function, bool is_transposed);

}  // namespace ebb::transform
