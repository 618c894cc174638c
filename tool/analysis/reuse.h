// Loads that read one array over and over, as a matrix reads the vector that it multiplies.
#pragma once

#include "ir/builder.h"
#include "ir/polynomial.h"

namespace ebb::analysis {

struct Reuse {
  const ir::Op* inner;                        ///< The loop that steps through the array.
  llvm::SmallVector<const ir::Op*, 2> outer;  ///< Those that repeat it, innermost first.
  /// The indices that the inner loop takes, over all iterations of the outer ones.
  ir::Polynomial lower;
  ir::Polynomial upper;
  /// Index i reads at rest + i * stride bytes from the root.
  ir::Polynomial rest;
  std::int64_t stride;

  using Map = llvm::function_ref<ir::Value*(ir::Value*)>;
  /// Whether the nest reads anything. `map` gives the copies of values from before the nest.
  ir::Value* is_read(ir::Builder& builder, Map map) const;
};

/// `may_repeat` says whether the array stays the same throughout a loop.
std::optional<Reuse> find_reuse(const ir::Op& load, llvm::function_ref<bool(const ir::Op&)> may_repeat);

}  // namespace ebb::analysis
