// Calls that are refused only at run time, such as one to an override that the file does not know.
#pragma once

#include "analysis/derivative/activity.h"
#include "transform/forms/check_finite.h"

namespace ebb::transform {

/// The active ones that are on no branch and in no loop. Every run would throw, so they are errors after all.
std::vector<analysis::Problem> find_certain_refusals(const ir::Function& entry, const analysis::Activity& activity);

/// Replaces each that is handed something active by an exception that names its line. What such a call might have done
/// then holds back nothing round it. Gives the functions that have changed.
std::vector<ir::Function*> raise_refusals(ir::Module& module, const analysis::Activity& activity,
                                          const DescribeSite& describe);

}  // namespace ebb::transform
