// Scopes, cleanups and jumps, in an IR where every block runs to its end.
//
// A jump (break, continue, return, goto, or a switch's choice of case) stores its target's number in one variable.
// What follows is guarded by a test that no jump is in flight, until the target clears the variable. Cleanups on the
// way are outside those guards, so each is written once. Simplification later turns the variable into plain conditions.
#pragma once

#include <functional>

#include "ir/builder.h"
#include "llvm/ADT/SmallSet.h"

namespace ebb::frontend {

class Flow {
 public:
  using Target = unsigned;
  using Targets = llvm::SmallVector<Target, 4>;

  /// What is known at the point being lowered.
  struct State {
    bool reachable = true;  ///< Control may arrive with no jump in flight.
    Targets in_flight;
    void merge(const State& other);
  };

  /// Runs its cleanups when it ends. Its variables live in the IR block that was open when it began.
  class Scope {
   public:
    enum class Kind : std::uint8_t { Block, FullExpression };
    Scope(Flow& flow, Kind kind);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    ir::Value* allocate(std::int64_t size, unsigned alignment);
    /// With `only_on_unwind`, the action runs if an exception leaves the scope, and not otherwise.
    void add_cleanup(std::function<void()> action, bool only_on_unwind = false);

   private:
    friend class Flow;
    struct Cleanup {
      std::function<void()> action;
      unsigned depth;
      ir::Value* token;
    };

    Flow& flow_;
    Kind kind_;
    unsigned depth_;
    std::vector<Cleanup> cleanups_;
  };

  explicit Flow(ir::Builder& builder);

  Scope& innermost() { return *scopes_.back(); }
  /// The innermost scope that is not a full expression.
  Scope& block();

  /// The action runs if an exception leaves before the token is dismissed, which must be in the same IR block.
  ir::Value* on_unwind(llvm::function_ref<void()> action);
  void dismiss(ir::Value* token);
  /// Builds code whose exceptions are caught, so that it needs its cleanups even if it is itself a cleanup.
  void with_cleanups(llvm::function_ref<void()> build);

  Target new_target() { return ++targets_; }
  void jump(Target target);
  /// Jumps to a target that is computed at run time, one of `possible`.
  void jump_to(ir::Value* target, llvm::ArrayRef<Target> possible);
  /// Jumps to the target end here.
  void land(Target target);

  /// Readies the builder for a statement that holds these labels. False if the statement can never run.
  bool enter(llvm::ArrayRef<Target> labels);
  /// `evaluate()` where no jump is in flight; elsewhere, whether the jump is to one of the labels.
  ir::Value* unless_jumping(llvm::function_ref<ir::Value*()> evaluate, llvm::ArrayRef<Target> labels);
  ir::Value* is_jumping_to(llvm::ArrayRef<Target> targets);
  /// Records that no jump is in flight, so that the variable need not be carried round a loop.
  void restate_no_jump();

  State state;

 private:
  struct Guard {
    ir::Value* condition;
    Targets skipping;
  };

  ir::Value* current() { return b_.load(ir::kInt, variable_); }
  /// Ends the guards that are deeper than this, and than any cleanup that has yet to run.
  void close_guards(unsigned depth);
  unsigned pinned_depth() const;

  ir::Builder& b_;
  ir::Value* variable_;
  Target targets_ = 0;
  std::vector<Scope*> scopes_;
  std::vector<Guard> guards_;
  bool unwinding_ = false;
};

}  // namespace ebb::frontend
