// The base of every pass: copies blocks into a Builder. A pass overrides visit() for the operations that it changes.
#pragma once

#include "ir/builder.h"

namespace ebb::ir {

class Cloner {
 public:
  explicit Cloner(Builder& builder) : b_(builder) {}
  Cloner(const Cloner&) = delete;
  Cloner& operator=(const Cloner&) = delete;
  virtual ~Cloner() = default;

  /// Copies a block's operations to the end of the builder's block. Gives the copies of its yields.
  Values clone_block(const Block& block, llvm::ArrayRef<Value*> arguments = {});

  /// Copies a function's body, for a builder with the same parameters.
  std::shared_ptr<const Body> clone_body(const Function& function);

  /// The copy of a value.
  Value* operator[](const Value* value) const;
  Values operator[](llvm::ArrayRef<Value*> values) const;

 protected:
  virtual void visit(const Op& op) { bind(op.results, clone(op)); }
  /// Where the copy of an operation is said to come from.
  virtual const Site* site_of(const Op& op) { return op.site; }

  /// A plain copy, whose nested operations go through visit().
  Values clone(const Op& op);
  void bind(const Value* original, Value* copy);
  void bind(llvm::ArrayRef<Value*> originals, llvm::ArrayRef<Value*> copies);
  bool is_bound(const Value* value) const { return value->is_constant() || copies_.contains(value); }
  /// Builds a loop like `op` over other carried values. The body is given the arguments, index first.
  Values rebuild_loop(const Op& op, llvm::ArrayRef<Value*> initial, Builder::LoopBody body);
  /// Builds an If like `op`, with the arm that the callback makes from each of its own.
  Values rebuild_branch(const Op& op, llvm::function_ref<Values(const Block&)> arm);

  Builder& b_;

 private:
  llvm::DenseMap<const Value*, Value*> copies_;
};

/// Rebuilds the function's body with a Cloner of the given class, made from the builder and the extra arguments.
template <class Pass, class... Extra>
void rewrite(Program& program, Function& function, bool hoist, Extra&&... extra) {
  Builder builder(program, function.parameters, hoist);
  function.definition = Pass(builder, std::forward<Extra>(extra)...).clone_body(function);
}

/// Copies the callee's body in place of a call from the builder's current site. Gives its results.
Values inline_call(Builder& builder, const Function& callee, llvm::ArrayRef<Value*> arguments);

}  // namespace ebb::ir
