// The floating values on which the program's decisions depend: its branches, its integers, and the steps of functions
// such as floor. A pass must keep their bits. A choice whose arms meet at the tie, as in min, max and abs, is no
// decision; but its candidates must all be rounded alike, or a tie would go the wrong way.
#pragma once

#include "analysis/loops/sums.h"
#include "analysis/memory/mod_ref.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {

/// Whether a comparison only chooses between values that meet at its tie, or says which of them it chose.
bool is_continuous_choice(const ir::Op& comparison, const Uses& uses);

/// Whether a test only tells a pullback which side of a kink it is on, or keeps a tangent from a singular factor.
bool only_serves_derivatives(const ir::Value* test, const Uses& uses);

class Decisions {
 public:
  Decisions(ir::Module& module, const ModRef& mod_ref);

  bool depend_on(const ir::Value* value) const { return value->type.is_floating() && deciding_.contains(value); }
  /// Whether the value leads to a choice that is no decision, between two values that are both computed.
  bool may_tie(const ir::Value* value) const { return tying_.contains(value); }

 private:
  /// A value, or an object.
  using Node = const void*;
  using Nodes = llvm::SmallVector<Node, 4>;

  Nodes nodes_of(const Objects& objects) const;
  void visit(const ir::Op& op, const Uses& uses);
  llvm::DenseSet<Node> sources_of(Nodes pending) const;

  ir::Module& module_;
  const ModRef& mod_ref_;
  llvm::DenseMap<Node, Nodes> inputs_;
  Nodes decided_on_;
  Nodes candidates_;
  llvm::DenseSet<Node> deciding_;
  llvm::DenseSet<Node> tying_;
};

}  // namespace ebb::analysis
