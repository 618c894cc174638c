#pragma once

#include "analysis/homes.h"
#include "analysis/timeline.h"

namespace ebb::transform {

/// All that is known of a module that is ready to be differentiated.
struct Facts {
  const analysis::PointsTo& points_to;
  const analysis::Activity& activity;
  const analysis::Homes& homes;
  const analysis::Timeline& timeline;
};

/// Forward mode. Makes a version of each active function that computes tangents beside its values: it takes a tangent
/// or a shadow pointer for each parameter that has one, after all the parameters, and gives results likewise.
/// The entry comes first. With `optimise`, loads that the reverse sweep can repeat are marked Reloadable.
std::vector<ir::Function*> linearise(ir::Module& module, const Facts& facts, bool optimise);

}  // namespace ebb::transform
