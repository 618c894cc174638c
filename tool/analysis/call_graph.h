// Which functions of a module call which.
#pragma once

#include "ir/module.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {

class CallGraph {
 public:
  explicit CallGraph(ir::Module& module);

  /// Each function comes after those that it calls, except within a recursion.
  llvm::ArrayRef<ir::Function*> callees_first() const { return order_; }
  bool is_recursive(const ir::Function& version) const { return recursive_.contains(&version); }
  /// The operations that call it.
  llvm::ArrayRef<const ir::Op*> calls_to(const ir::Function& version) const { return calls_.find(&version)->second; }

 private:
  std::vector<ir::Function*> order_;
  llvm::DenseSet<const ir::Function*> recursive_;
  llvm::DenseMap<const ir::Function*, std::vector<const ir::Op*>> calls_;
};

}  // namespace ebb::analysis
