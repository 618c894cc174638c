// The two halves of transposition, and what they share.
#pragma once

#include "ir/cloner.h"
#include "transform/transpose/tape.h"
#include "transform/transpose/tape_plan.h"
#include "transform/transpose/transpose.h"

namespace ebb::transform {

struct Transposition {
  ir::Mode mode;
  bool optimise;
  const TapePlan& plan;
  llvm::function_ref<Sweeps(const ir::Function&)> sweeps_of;
  /// Filled in going forward. An If's arm has none where its residuals are passed out as results.
  llvm::DenseMap<const ir::Block*, Record> records{0};
  /// What each fused operation has found for the adjoints of its outer linear values.
  llvm::DenseMap<const ir::Op*, ir::Values> fused_adjoints{0};
  /// Objects and shadows that the forward sweep has placed on the tape.
  llvm::DenseSet<const ir::Value*> on_tape{};
};

/// The values whose types are linear, or are not.
ir::Values linear_part(llvm::ArrayRef<ir::Value*> values, bool linear = true);

class ForwardSweep;

/// Runs the transposes of the linear operations, last first.
class ReverseSweep {
 public:
  /// `joint` gives the values of the blocks that are still in scope.
  ReverseSweep(ir::Builder& builder, const Transposition& context, ForwardSweep* joint)
      : b_(builder), context_(context), joint_(joint) {}

  void read_seeds(const ir::Block& body, llvm::ArrayRef<ir::Value*> parameters);
  void restore(llvm::ArrayRef<Residual> residuals);
  /// Makes a ShadowLocal. A joint block does so going forward, as its fused loops add to it then.
  void declare_shadow(const ir::Op& op);
  /// Given the adjoints of the block's linear yields.
  void reverse(const ir::Block& block, llvm::ArrayRef<ir::Value*> seeds = {});
  ir::Values adjoints(llvm::ArrayRef<ir::Value*> values);
  void set_adjoints(llvm::ArrayRef<ir::Value*> values, llvm::ArrayRef<ir::Value*> adjoints);

 private:
  ir::Value* adjoint(const ir::Value* value);
  void add(const ir::Value* value, ir::Value* contribution);
  ir::Value* primal(const ir::Value* value);

  ir::Value* seed(const ir::Op& accumulate);

  void transpose(const ir::Op& op);
  void arithmetic(const ir::Op& op);
  void load(const ir::Op& op);
  void store(const ir::Op& op);
  void copy(const ir::Op& op);
  void call(const ir::Op& op);
  void pullback(const ir::Op& op);
  void branch(const ir::Op& op);
  void loop(const ir::Op& op);
  ir::Values iterations(const ir::Op& op, llvm::ArrayRef<ir::Value*> outer, llvm::ArrayRef<ir::Value*> state);
  /// Some iterations of a For, and their records.
  struct Range {
    ir::Value* lower;
    ir::Value* upper;
    ir::Value* tape;
  };
  ir::Values iteration(const ir::Op& op, llvm::ArrayRef<ir::Value*> outer, llvm::ArrayRef<ir::Value*> state);
  ir::Values counted(const ir::Op& op, const Range& range, llvm::ArrayRef<ir::Value*> outer,
                     llvm::ArrayRef<ir::Value*> state);
  ir::Values uncounted(const ir::Op& op, ir::Value* last_record, llvm::ArrayRef<ir::Value*> outer,
                       llvm::ArrayRef<ir::Value*> state);
  ir::Values checkpointed(const ir::Op& op, llvm::ArrayRef<ir::Value*> outer, llvm::ArrayRef<ir::Value*> state);
  void clear(ir::Value* shadow, ir::Value* bytes);

  ir::Builder& b_;
  const Transposition& context_;
  ForwardSweep* joint_;
  llvm::DenseMap<const void*, ir::Value*> restored_;
  /// Each holds only within its block, as it may have been folded by the conditions that lead there.
  llvm::DenseMap<const ir::Value*, std::pair<ir::Value*, const ir::Block*>> recomputed_;
  llvm::DenseMap<const ir::Value*, ir::Value*> adjoints_;
  llvm::DenseMap<const ir::Value*, ir::Value*> seeds_;
};

/// Runs all but the linear operations, and saves what their transposes need.
class ForwardSweep : public ir::Cloner {
 public:
  ForwardSweep(ir::Builder& builder, Transposition& context)
      : Cloner(builder), context_(context), reverse_(builder, context, this) {}

  /// Gives the yields that are not linear, and adds the block's residuals to the list.
  ir::Values forward(const ir::Block& block, llvm::ArrayRef<ir::Value*> arguments, Residuals& residuals);
  /// Runs a block, and then its reverse.
  ir::Values joint(const ir::Block& block, llvm::ArrayRef<ir::Value*> arguments);
  /// Runs a loop or a branch whose blocks are joint.
  void fused(const ir::Op& op);

 private:
  /// What some iterations of a loop give, and their records.
  struct Steps {
    ir::Values results;
    ir::Value* tape;
  };

  void visit(const ir::Op& op) override;
  void branch(const ir::Op& op);
  void loop(const ir::Op& op);
  Steps counted(const ir::Op& op, ir::Value* lower, ir::Value* upper, llvm::ArrayRef<ir::Value*> initial,
                const ir::Attributes& attributes);
  /// Given `begin` and `end`, it counts its iterations and stops there. Its results then end in whether it would have
  /// gone on, and the count.
  Steps uncounted(const ir::Op& op, llvm::ArrayRef<ir::Value*> initial, ir::Value* begin = nullptr,
                  ir::Value* end = nullptr);
  void checkpointed(const ir::Op& op);
  bool place_on_tape(const ir::Op& op);
  void call(const ir::Op& op);
  void explain(const ir::Op& loop, llvm::ArrayRef<Residual> saved, const Record& record);
  bool defer(const ir::Op& op);
  void bind_results(const ir::Op& op, llvm::ArrayRef<ir::Value*> copies) {
    bind(linear_part(op.results, false), copies);
  }

  Transposition& context_;
  ReverseSweep reverse_;
  Residuals* residuals_ = nullptr;  ///< Of the block being copied.
  bool is_rewound_ = false;         ///< Whether the tape that is taken here is given back before the sweep ends.
  /// What a joint block frees is kept until its reverse has run, so that it can be read again.
  std::vector<std::pair<const ir::Op*, ir::Value*>> deferred_;
};

/// The linear values that the operation's blocks use but do not define.
ir::Values outer_linear_values(const ir::Op& op);

}  // namespace ebb::transform
