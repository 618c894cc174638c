// Running sums: values that pass through a loop or a branch and only have terms added to them on the way.
#pragma once

#include "ir/ir.h"

namespace ebb::analysis {

/// Where each value of a function is used.
class Uses {
 public:
  /// An operand of `op`; or, if `block` is set, a yield of that block.
  struct Use {
    const ir::Op* op;
    const ir::Block* block;
    unsigned index;
  };

  explicit Uses(const ir::Block& body);
  llvm::ArrayRef<Use> of(const ir::Value* value) const;

 private:
  void add(const ir::Block& block);

  llvm::DenseMap<const ir::Value*, llvm::SmallVector<Use, 2>> uses_;
};

/// Says which uses count.
using UseFilter = llvm::function_ref<bool(const Uses::Use&)>;

/// Whether result `i` of a loop or an If is `start` plus terms that do not depend on it, on every path, and no partial
/// sum has any other use within the operation. Of a loop, `start` is the carried value.
bool is_running_sum(const ir::Op& op, unsigned i, const ir::Value* start, const Uses& uses, UseFilter counts = nullptr);

/// The outer value that result `i` of an If may be a running sum of.
ir::Value* likely_start(const ir::Op& branch, unsigned i);

/// Whether the operation is, or is nested in, one of the other's blocks.
bool is_within(const ir::Op& op, const ir::Op& outer);

}  // namespace ebb::analysis
