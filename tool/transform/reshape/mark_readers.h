#pragma once

#include "ir/module.h"

namespace ebb::transform {

/// Marks the calls to functions that write nothing but the objects which they make. Gives the functions that changed.
std::vector<ir::Function*> mark_readers(ir::Module& module);

}  // namespace ebb::transform
