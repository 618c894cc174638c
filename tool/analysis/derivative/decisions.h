// The floating values on which the program's decisions depend: its branches, its integers, and the steps of functions
// such as floor. A pass must keep their bits. A choice whose arms meet at the tie, as in min, max and abs, is no
// decision.
#pragma once

#include "analysis/loops/sums.h"
#include "analysis/memory/mod_ref.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {

class Decisions {
 public:
  Decisions(ir::Module& module, const ModRef& mod_ref);

  bool depend_on(const ir::Value* value) const { return value->type.is_floating() && reached_.contains(value); }

 private:
  /// A value, or an object.
  using Node = const void*;
  using Nodes = llvm::SmallVector<Node, 4>;

  Nodes nodes_of(const Objects& objects) const;
  void visit(const ir::Op& op, const Uses& uses);

  ir::Module& module_;
  const ModRef& mod_ref_;
  llvm::DenseMap<Node, Nodes> inputs_;
  Nodes pending_;
  llvm::DenseSet<Node> reached_;
};

}  // namespace ebb::analysis
