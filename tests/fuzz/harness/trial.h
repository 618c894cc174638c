#pragma once

#include "../verdict.h"
#include "program.h"

namespace fuzz {

inline constexpr int kTrials = 6;

/// Runs both builds of a program on one of the fixed sets of inputs, and compares the result, the final memory and
/// every component of the gradient.
template <class R>
Verdict run_trial(int trial, const Build<R>& subject, const Build<Dual>& oracle);

}  // namespace fuzz
