#pragma once

#include "analysis/derivative/homes.h"
#include "analysis/memory/availability.h"
#include "analysis/memory/changes.h"
#include "transform/forms/check_finite.h"
#include "transform/request.h"

namespace ebb::transform {

/// All that is known of a module that is ready to be differentiated.
struct Facts {
  const analysis::PointsTo& points_to;
  const analysis::Activity& activity;
  const analysis::Homes& homes;
  const analysis::Availability& availability;
  const analysis::Changes& changes;
  const DescribeSite& describe;
  const BodiesOfRules& rules;
};

/// Forward mode. Makes a version of each active function that computes tangents beside its values: it takes a tangent
/// or a shadow pointer for each parameter that has one, after all the parameters, and gives results likewise. The
/// shadow of a pointer that may be into a counted argument is followed by that argument's first address and its bytes.
/// The entry comes first. For forward mode they are ready to run. For reverse mode they are ready to be transposed, and
/// with `optimise`, loads that the reverse sweep can repeat are marked Reloadable.
std::vector<ir::Function*> linearise(ir::Module& module, const Facts& facts, bool optimise);

/// What other files call the forward mode of a function with this linker name. The number is that of the convention.
inline std::string exported_tangent(const std::string& linker_name) { return "ebb1_tangent_" + linker_name; }

}  // namespace ebb::transform
