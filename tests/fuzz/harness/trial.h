#pragma once

#include "../verdict.h"
#include "models.h"

namespace fuzz {

/// Runs both builds of a program on one of the fixed sets of inputs, and compares the result, the final memory and
/// every component of the derivative.
template <class R>
Verdict run_trial(int trial, const Build<R>& subject, const Build<Dual>& oracle);

template <class R>
Verdict run_trial(int trial, const ModelBuild<R>& subject, const ModelBuild<Dual>& oracle);

}  // namespace fuzz
