// Which loops are worth running in lanes, and in how many.
#pragma once

#include "analysis/vectors/vector_plan.h"

namespace ebb::analysis {

struct VectorChoice {
  std::unique_ptr<VectorPlan> plan;
  /// The vector registers that each value takes. Zero where the loop stays scalar.
  unsigned parts = 0;
  bool only_moves = false;  ///< Elements that lie apart, so that no compiler would gain by vectors.
};

class VectorChoices {
 public:
  VectorChoices(const ir::Function& function, bool vector_math);

  /// The choice for a loop that is to run in lanes, unless one round it does. Null for any other operation.
  const VectorChoice* find(const ir::Op& op) const;
  bool only_moves(const ir::Op& op) const { return choices_.contains(&op) && choices_.find(&op)->second.only_moves; }
  /// Why a For stays scalar.
  llvm::StringRef obstacle(const ir::Op& loop) const;

 private:
  double scalar_cost(const ir::Block& block);
  double loop_cost(const ir::Op& loop);
  double lane_cost(const ir::Block& block, const VectorPlan& plan, unsigned parts) const;
  double lane_cost(const ir::Op& op, const VectorPlan& plan, unsigned parts) const;

  Uses uses_;
  Aliasing aliasing_;
  bool vector_math_;
  llvm::DenseMap<const ir::Op*, VectorChoice> choices_;
};

/// The name of the runtime's vector version of a library function, if it has one.
std::optional<llvm::StringRef> vector_function(const ir::Op& call, bool vector_math);

/// How many totals each sum of a loop in lanes keeps, and adds to in turn, so that a short iteration need not wait for
/// the last one's addition.
unsigned totals_for(const ir::Op& loop);

}  // namespace ebb::analysis
