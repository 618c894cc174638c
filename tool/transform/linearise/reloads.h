#pragma once

#include "analysis/memory/availability.h"
#include "ir/cloner.h"

namespace ebb::transform {

/// The copy of a Load's result, marked Reloadable where the reverse sweep can load it again in place of saving it.
///
/// That is so where the memory survives. It can also be arranged where a loop nest reads the same elements many times,
/// as a matrix product does: they are copied to the tape once, before the nest. The copy is dead code if the reverse
/// sweep turns out not to need it.
ir::Value* mark_reloadable(ir::Builder& builder, const ir::Op& load, const ir::Cloner& primal,
                           const analysis::Availability& availability, ir::Mode mode);

/// Where a loop nest loads the same pointers many times, as it does the rows of a matrix, looks up the shadow of each
/// once, before the nest. Gives that of the current one; or null, if the Load is not of this kind.
ir::Value* tabulate_shadows(ir::Builder& builder, const ir::Op& load, const ir::Cloner& primal,
                            const analysis::Availability& availability,
                            llvm::function_ref<ir::Value*(ir::Value*)> look_up);

}  // namespace ebb::transform
