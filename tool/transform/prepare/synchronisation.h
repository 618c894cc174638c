// Resolves the barriers and critical sections that the front end leaves in a function. Afterwards each team means what
// it would with its shares run in turn, and later passes need know no more.
#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Cuts each team that has a barrier into phases, with the callees that share out its work inlined. Expects a function
/// as it was lowered. `prepare` is to simplify the work of one thread, which it is given as a function.
void split_teams(ir::Program& program, ir::Function& function, llvm::function_ref<void(ir::Function&)> prepare);

/// Makes the shares of a team take turns if it has a critical section that still writes memory. A directive outside any
/// team becomes a check that no other thread is running. Gives whether there was any.
bool settle_directives(ir::Program& program, ir::Function& function);

/// Whether it has such a check. Where it is not active, the function is then better called as it was compiled.
bool checks_for_threads(const ir::Function& function);

}  // namespace ebb::transform
