#pragma once

#include "analysis/timeline.h"
#include "ir/cloner.h"

namespace ebb::transform {

/// The copy of a Load's result, marked Reloadable where the reverse sweep can load it again in place of saving it.
///
/// That is so where the memory survives. It can also be arranged where a loop nest reads one array many times, as a
/// matrix reads a vector: the array is copied to the tape once, before the nest. The copy is dead code if the reverse
/// sweep turns out not to need it.
ir::Value* mark_reloadable(ir::Builder& builder, const ir::Op& load, const ir::Cloner& primal,
                           const analysis::Timeline& timeline, ir::Mode mode);

}  // namespace ebb::transform
