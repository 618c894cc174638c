// Whether an operator may run a function several times, and have it seem to have run once.
#pragma once

#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

struct Repeatability {
  /// It changes nothing but its result, the arguments that are restored, and the objects that it makes.
  bool is_repeatable = true;
  bool reads_globals = false;
};

Repeatability find_repeatability(ir::Module& module, const ModRef& mod_ref);

}  // namespace ebb::analysis
