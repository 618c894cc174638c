// The part of linearisation that deals with memory. Shadows are found going forward, while the program's objects
// exist, so that the reverse sweep sees only plain pointers and an address that is reused cannot mislead it.
#pragma once

#include "analysis/memory/alias.h"
#include "ir/cloner.h"
#include "transform/linearise/linearise.h"

namespace ebb::transform {

/// The tangents of values and the shadows of pointers.
class Duals {
 public:
  virtual ir::Value* dual(const ir::Value* value) = 0;
  virtual void set_dual(const ir::Value* value, ir::Value* made) = 0;

 protected:
  ~Duals() = default;
};

class LinearMemory {
 public:
  LinearMemory(ir::Builder& builder, ir::Module& module, const Facts& facts, const ir::Cloner& primal, Duals& duals)
      : b_(builder), module_(module), facts_(facts), primal_(primal), duals_(duals) {}

  /// Tells the runtime what the entry needs of its arguments.
  void open_sweep();
  void close_sweep();
  /// Makes a call whose derivative the runtime takes, through the version that notes it.
  ir::Values tracked_call(const ir::Op& op, const ir::Function& version, const ir::Function* nested_pullback);
  /// Copies a call of Window. While that is in scope, it serves the accesses through its root.
  void open_window(const ir::Op& call);
  /// Comes before the copy of its call.
  void bilinear(const ir::Op& op);
  /// Copies a Local or an Allocate, and gives it a home for its tangents.
  ir::Value* allocate(const ir::Op& op);
  void end_lifetimes(const ir::Block& block);

  // Each of these follows the copy of its operation.
  void load(const ir::Op& op);
  void store(const ir::Op& op);
  void contribute(const ir::Op& op);
  /// Of a Free, a Copy or a Fill, whose own copy the callback makes.
  void write(const ir::Op& op, llvm::function_ref<void()> primal);

  /// The shadow pointer that is as far along as the offset is.
  ir::Value* offset(ir::Value* shadow, ir::Value* index, std::int64_t stride) {
    return b_.offset(shadow, index, stride * module_.form.width);
  }

 private:
  bool is_forward() const { return module_.form.direction == ir::Direction::Forward; }
  /// Whether the runtime may be left to move tangents or adjoints, by a record on the tape.
  bool may_record() const { return !is_forward() && !module_.form.is_nested; }
  ir::Value* in_directions(ir::Value* bytes) { return b_.mul(bytes, b_.index(module_.form.width)); }
  ir::Value* look_up(ir::Value* address);
  /// Null unless the access is within a window.
  ir::Value* in_window(const ir::Op& access, unsigned operand);
  /// Whether each value's shadow must be looked up by itself.
  bool is_scattered(const ir::Op& access, unsigned operand = 0);
  bool is_in_blocks(const ir::Op& access, unsigned operand = 0) const;
  /// Of one value that the access touches through that operand.
  ir::Value* cell(const ir::Op& access, unsigned operand, ir::Value* address, ir::Type type);
  /// For a call that may note steps on blocks.
  void change_blocks(ir::Intrinsic call, llvm::ArrayRef<ir::Value*> arguments);
  /// Gives the values that are about to be written one block, in case they are not aligned.
  void cover(ir::Value* first, ir::Value* bytes);
  ir::Value* local_shadow(const ir::Op& local);
  void release(const ir::Op& free);
  void copy_by_elements(const ir::Op& op, llvm::function_ref<void()> primal);
  ir::Value* shadow_of_scalar(const ir::Op& access, analysis::Route route);
  ir::Value* shadow_of_range(const ir::Op& op, unsigned operand);
  ir::Value* find(ir::Value* address);
  /// The addresses of an access in its loop's first and last iterations, built before the loop.
  std::optional<std::pair<ir::Value*, ir::Value*>> extremes(const ir::Op& access);
  void copy(const ir::Op& op, llvm::function_ref<void()> primal);
  void clear(const ir::Op& op, ir::Value* bytes);
  void record(const ir::Instance& call, llvm::ArrayRef<ir::Value*> arguments);
  bool stays_on_stack(const ir::Op& local);

  ir::Builder& b_;
  ir::Module& module_;
  const Facts& facts_;
  const ir::Cloner& primal_;
  Duals& duals_;
  llvm::DenseMap<const ir::Value*, ir::Value*> found_;    ///< Shadows, by the address that was searched for.
  llvm::DenseMap<const ir::Value*, ir::Value*> windows_;  ///< Shadows, by the original's roots.
  std::optional<analysis::Aliasing> aliasing_;
};

}  // namespace ebb::transform
