// Loads that read the same elements over and over, as a matrix reads what it multiplies.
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

/// A rectangular nest of loops, in each iteration of whose outermost the load reads the same table of values.
struct Table {
  llvm::SmallVector<const ir::Op*, 4> loops;  ///< Innermost first.
  llvm::SmallVector<const ir::Op*, 4> axes;   ///< Those on whose indices the address depends, in the same order.
  std::vector<const ir::Op*> steps;           ///< What the nest does to compute the address, and last the load.
};

/// Gives the largest. `is_steady` says whether what a load reads stays the same throughout a loop.
std::optional<Table> find_table(const ir::Op& load, llvm::function_ref<bool(const ir::Op&, const ir::Op&)> is_steady);

}  // namespace ebb::analysis
