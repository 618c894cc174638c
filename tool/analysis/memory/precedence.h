// Which operations of a module may run between the making of an object and a call, both in the entry function.
#pragma once

#include "ir/module.h"

namespace ebb::analysis {

class Precedence {
 public:
  explicit Precedence(const ir::Function& entry) { number(entry.body()); }

  /// Whether the allocation is the entry's, and only its latest object can be alive.
  bool makes_one_at_a_time(const ir::Op& allocation) const;
  /// Whether `op`, of any function, may run after such an allocation and before the call.
  bool may_come_between(const ir::Op& allocation, const ir::Op& op, const ir::Op& call) const;

 private:
  /// The positions of an operation and of the last one nested in it.
  struct Span {
    unsigned first;
    unsigned last;
  };

  void number(const ir::Block& block);

  llvm::DenseMap<const ir::Op*, Span> spans_;
  std::vector<unsigned> calls_;  ///< To bodies. Ascending.
  unsigned position_ = 0;
};

}  // namespace ebb::analysis
