// How loops can run again from a checkpoint, with the same results and no effect repeated.
//
// Memory is of two sorts. What only lowered code writes is *restored*: a checkpoint has a copy of it. What an opaque
// call may write is *logged*: a replay skips the stores to it, and takes what is loaded from a log, as it does the
// results of the calls themselves. An object's floating values and its other ones are sorted apart.
#pragma once

#include "analysis/derivative/homes.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

class ReplayPlan {
 public:
  /// Takes those of the loops that can be replayed, and remarks on why the others cannot.
  ReplayPlan(ir::Module& module, const ModRef& mod_ref, const Homes& homes, std::vector<const ir::Op*> loops);

  bool empty() const { return flags_.empty(); }
  /// Of a loop that can be replayed: see the runtime's abi.h.
  std::optional<unsigned> flags(const ir::Op& loop) const;
  /// Whether a replay skips the operation.
  bool is_once(const ir::Op& op) const { return once_.contains(&op); }
  /// Of a Local, an Allocate or a Free.
  ir::Kept kept(const ir::Op& op) const { return kept_.lookup(&op); }
  /// Whether the operation writes restored memory whose extent is not known, so that it must say which bytes.
  bool is_announced(const ir::Op& op) const { return announced_.contains(&op); }

 private:
  friend class ReplayPlanner;

  llvm::DenseMap<const ir::Op*, unsigned> flags_;
  llvm::DenseSet<const ir::Op*> once_;
  llvm::DenseMap<const ir::Op*, ir::Kept> kept_;
  llvm::DenseSet<const ir::Op*> announced_;
};

}  // namespace ebb::analysis
