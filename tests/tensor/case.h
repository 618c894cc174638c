// A call of a tensor operation, with what it should give.
#pragma once

#include <functional>
#include <string>

#include "operations.h"

namespace ebb::testing {

/// Doubles hold every element type exactly.
using Values = Pieces<double>;

struct Case {
  std::string name;
  std::string operation;
  Arguments arguments;
  Values inputs;
  Values cotangents;
  Values outputs;
  Values gradients;  ///< Of the inputs that have one.
  bool refused = false;
};

struct Outcome {
  Values plain_outputs;  ///< From the function itself, and not its rule.
  Values outputs;
  Values gradients;
  Values gradients_again;  ///< From a second call of the same pullback.
};

/// Runs the operation in the precision `T`.
template <class T>
Outcome run(const Case& call);

/// Allows `tolerance * (1 + |expected|)`. NaN matches NaN.
void expect_near(const Tensor<double>& actual, const Tensor<double>& expected, double tolerance);

/// Runs the case in double and in float, and compares.
void check(const Case& call);

/// Runs `test` with each build of the kernels that the processor can run.
void for_each_instruction_set(const std::function<void()>& test);

}  // namespace ebb::testing
