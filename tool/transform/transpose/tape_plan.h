// Which values the forward sweep saves. The reverse sweep recomputes the rest of what it needs.
#pragma once

#include "ir/module.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {

/// Whether the operation itself acts on tangents, so that the reverse sweep must transpose it.
bool is_linear(const ir::Op& op);

class TapePlan {
 public:
  /// `function` is linearised. With `recompute`, the saved values are a minimum cut between what cannot be recomputed
  /// and what is needed, weighted by size and by depth in loops. Without, they are just those that are needed.
  TapePlan(const ir::Function& function, ir::Mode mode, bool recompute);

  bool is_saved(const ir::Value* value) const { return saved_.contains(value); }
  /// Whether the operation, or any nested in it, is linear.
  bool needs_reversing(const ir::Op& op) const { return reversed_.contains(&op); }

 private:
  bool find_needs(const ir::Block& block);
  void need(const ir::Value* value);
  bool is_free(const ir::Value* value) const;
  void cut(bool recompute);

  ir::Mode mode_;
  std::vector<const ir::Value*> needed_;
  llvm::DenseSet<const ir::Op*> reversed_;
  llvm::DenseSet<const ir::Value*> saved_;
};

/// The operands from which a pure operation's result is worked out again.
llvm::ArrayRef<ir::Value*> recomputed_from(const ir::Op& op);

}  // namespace ebb::transform
