// The one place where the tensor tests and benchmarks get a value and a pullback.
#pragma once

#include "by_rules.h"

namespace ebb::testing {

/// `F` is a function from operations.h. The result has the form of `ebb::value_with_pullback<F>(inputs...)`.
template <auto F, class... Inputs>
auto differentiate(const Inputs&... inputs) {
  return by_rules(Function<F>{}, inputs...);
}

}  // namespace ebb::testing
