// Two paths may give the same values by chance: `scale == 0 ? x : scale * x` does where x is zero. A short cut gives
// the same as the general path whatever its other inputs are. So those are nudged, and the paths are compared again.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/memory/mod_ref.h"
#include "analysis/ties/control.h"

namespace ebb::analysis {

/// What the special path's results depend on, and the comparison does not.
struct Probes {
  bool empty() const { return values.empty() && addresses.empty(); }
  /// Of a floating value from before the region. Neither looks at what is spared.
  bool includes(const ir::Value* value) const;
  bool includes_address(ir::Value* address) const;

  llvm::SmallSetVector<const ir::Value*, 2> values;
  /// One with a subscript stands for its whole array.
  llvm::SmallSetVector<ir::Value*, 2> addresses;
  /// The addresses of what is compared, which may be in those arrays and are left alone.
  llvm::SmallSetVector<ir::Value*, 2> spared;
};

/// Whether a dry run can compute the value again from its operands.
bool is_recomputed(const ir::Value* value);

/// `general` is the comparison's outcome on the general path.
Probes find_probes(const Control& control, bool general, const Activity& activity, const ModRef& mod_ref,
                   const Outline& outline);

}  // namespace ebb::analysis
