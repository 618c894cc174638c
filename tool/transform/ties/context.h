// What the passes on ties are given. They run after inlining, and before anything reshapes the program.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/memory/mod_ref.h"
#include "transform/forms/check_finite.h"

namespace ebb::transform {

struct TieContext {
  ir::Module& module;
  const analysis::Activity& activity;
  const analysis::ModRef& mod_ref;
  const DescribeSite& describe;
};

}  // namespace ebb::transform
