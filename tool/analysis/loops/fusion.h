// Which loops and branches of an entry function can be reversed as they run, so that they need no tape.
//
// That takes two things. The adjoints of what the operation gives must be known before it runs: so its active results
// are running sums, which reach the function's result linearly, by factors that can be computed beforehand. And its
// reverse must commute with that of all that follows: so it overwrites only memory that is private to one iteration,
// and nothing later overwrites what it reads.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/loops/scratch.h"
#include "analysis/memory/mod_ref.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::analysis {

struct Fusion {
  /// For each result of an active running sum, the value that it starts from. Null for other results.
  ir::Values starts;
  /// Objects from before a loop, of which each iteration is to have its own.
  llvm::SmallVector<ir::Value*, 2> scratch;
  llvm::SmallVector<ir::Value*, 2> zeroed;  ///< Those of them that are to start as zeros.
  /// The adjoints of a loop's sums are not known in time, so it runs once for them, and again, fused, in the reverse
  /// sweep.
  bool deferred = false;
};

class FusionPlan {
 public:
  FusionPlan(ir::Module& module, const ModRef& mod_ref, const Activity& activity);

  /// The one store of the entry's result, if that is an active scalar.
  const ir::Op* result_store() const { return result_store_; }
  const Fusion* find(const ir::Op& op) const;
  bool empty() const { return fused_.empty(); }

  /// Whether the use passes a derivative on.
  bool is_active(const Uses::Use& use) const;
  /// The result of a fused operation that the use is a start of, if it is one.
  const ir::Value* continued_by(const Uses::Use& use, const ir::Value* value) const;
  const Uses& uses() const { return uses_; }

 private:
  void plan(const ir::Block& block);
  /// Gives why the operation cannot be fused, or nothing.
  llvm::StringRef examine(const ir::Op& op, Fusion& fusion);
  bool find_sums(const ir::Op& op, Fusion& fusion) const;
  /// What an operation runs, in the functions that it calls too, and the objects that are known outside it.
  struct Footprint {
    std::vector<const ir::Op*> ops;
    Objects outside;
  };
  Footprint footprint_of(const ir::Op& op) const;
  bool has_private_memory(const ir::Op& op, Fusion& fusion) const;
  bool is_scratch_throughout(ir::Value* root, const ir::Op& loop) const;
  bool is_overwritten_later(const ir::Op& op, bool any_load) const;
  bool may_throw_from(const ir::Op& op) const;
  bool can_defer(const ir::Op& loop) const;
  bool reaches_result_linearly(const ir::Value* value, const ir::Op& origin, llvm::SetVector<const ir::Value*>& slice);
  bool is_computable_before(const ir::Value* value, const ir::Op& op, unsigned budget = 12);
  const ir::Op* scope_of(const ir::Op& op) const;

  ir::Module& module_;
  const ModRef& mod_ref_;
  const PointsTo& points_to_;
  const Activity& activity_;
  Uses uses_;
  Aliasing aliasing_;
  const ir::Op* result_store_ = nullptr;
  std::vector<const ir::Op*> order_;
  llvm::DenseMap<const ir::Op*, std::pair<unsigned, unsigned>> spans_;  ///< In order_.
  llvm::DenseMap<const ir::Op*, Fusion> fused_;
};

}  // namespace ebb::analysis
