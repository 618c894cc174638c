// Cuts a large block into parts, each of which is written as a function of its own. The time that a host compiler takes
// over one function grows much faster than its length.
#pragma once

#include "emit/expressions.h"

namespace ebb::emit {

struct Part {
  llvm::ArrayRef<ir::Op*> ops;
  bool is_apart;  ///< Otherwise it stays in the block's own function.
};

/// Whether the block is too large for one function.
bool is_large(const ir::Block& block);

class Parts {
 public:
  Parts(const ir::Block& block, const Expressions& expressions);

  llvm::ArrayRef<Part> all() const { return parts_; }
  /// The variables that are made in a part that is apart, and are used after it.
  llvm::ArrayRef<const ir::Value*> passed_on() const { return passed_on_; }

  /// Whether it makes an array that can be declared ahead of all the parts.
  static bool is_declared_first(const ir::Op& op) {
    return op.is(ir::Kind::Local) && op.attributes.kept == ir::Kept::No;
  }

 private:
  std::vector<Part> parts_;
  std::vector<const ir::Value*> passed_on_;
};

}  // namespace ebb::emit
