// Turns exceptions into branches, so that a handler is code like any other and the path to it can be reversed.
//
// Within a try block, each call that may throw becomes a call to a variant that does not, and that tells whether it
// would have. The rest of the block then runs if it would not, and otherwise the cleanups do. A variant's body is made
// in the same way; a function with no body, or an allocation, runs in a real try block. Ebb's own exceptions stay real
// ones, so the cleanups also stay armed.
#pragma once

#include "ir/builder.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::frontend {

/// Why an exception may not hold an active value.
inline constexpr const char* kActiveException =
    "a value that an exception carries to its handler has no derivative; throw 'ebb::without_derivative' of it, or "
    "keep it in a variable outside the try block";

class Catching {
 public:
  explicit Catching(ir::Program& program) : program_(program) {}

  /// Copies a block that is not part of any operation to the end of the builder's. Gives whether it threw.
  /// Each function that it may call must have been lowered, or be between begin() and end().
  ir::Value* expand(ir::Builder& builder, const ir::Block& block);

  void begin(const ir::Function& function) { unfinished_.insert(&function); }
  void end(const ir::Function& function);

  /// The function that this is a variant of, or else itself.
  const ir::Function* original(const ir::Function* function) const {
    const ir::Function* found = originals_.lookup(function);
    return found != nullptr ? found : function;
  }

 private:
  class Expander;

  bool may_throw(const ir::Op& op);
  bool may_throw(const ir::Function& function);
  const ir::Function& variant(const ir::Function& function);
  const ir::Function& variant_of_rule(const ir::Function& rule);
  void define(ir::Function& variant, const ir::Function& function);

  ir::Program& program_;
  llvm::DenseSet<const ir::Function*> unfinished_;
  llvm::DenseMap<const ir::Function*, bool> may_throw_;
  llvm::DenseMap<const ir::Function*, ir::Function*> variants_;
  llvm::DenseMap<const ir::Function*, const ir::Function*> originals_;
};

}  // namespace ebb::frontend
