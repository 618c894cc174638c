// The tensor operations and their pullbacks as plain loops, which share no code with the library's kernels.
#pragma once

#include <functional>

#include "case.h"

namespace ebb::testing {

/// Gives a cotangent of a shape.
using Seed = std::function<Tensor<double>(const Shape&)>;

/// Fills in the outputs, cotangents and gradients of a case, from its operation, arguments and inputs.
void solve_naively(Case& call, const Seed& seed);

}  // namespace ebb::testing
