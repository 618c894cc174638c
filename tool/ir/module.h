// One request for a derivative: an entry function, what its parameters mean, and the versions of its callees that
// belong to this request alone.
#pragma once

#include "ir/effects.h"
#include "llvm/ADT/MapVector.h"

namespace ebb::ir {

using detail::Role;

inline bool has_shadow(Role role) { return role == Role::Input || role == Role::Result || role == Role::Active; }

enum class Mode : std::uint8_t {
  Joint,     ///< One function runs both sweeps.
  Split,     ///< The reverse sweep runs later, any number of times, when the arguments may be gone.
  Exported,  ///< As Split, for callers in other files. Every floating value passed may be active.
};

enum class Direction : std::uint8_t { Reverse, Forward };

/// The kind of derivative that is made. In forward mode one function does all, so Split does not apply.
struct Form {
  Direction direction = Direction::Reverse;
  /// It is to be differentiated again: so it keeps the rules of its values, and leaves no arithmetic to the runtime.
  bool is_nested = false;
  /// The directions that it takes at once. Each shadow is that many times as large as its object.
  std::int64_t width = 1;
  /// Its caller tests the results, and starts again if one is not finite. So zeros need no guards.
  bool is_unguarded = false;
  /// CUDA kernels call it, so it has no SIMD lanes, no threads and no checkpoints.
  bool on_device = false;

  bool is_ordinary() const { return !is_nested && width == 1 && !on_device; }
};

struct Parameter {
  Role role = Role::Plain;
  bool holds_borrowed = false;  ///< Its object has pointers to memory that it does not own.
  bool is_counted = false;      ///< It points to as many elements as the caller says, who may have said too few.
  bool shares_shadow = false;   ///< Its shadow is the caller's memory, which the function could reach by another name.
  bool is_scattered = false;    ///< Elements that are adjacent in its containers may have shadows that are not.
  bool is_restored = false;     ///< An operator that runs the function again first undoes what it has written here.
};

class Module {
 public:
  /// Gives the function with the body that requests start from.
  using Source = std::function<const Function&(const Function&)>;

  Module(Program& program, const Function& entry, Source source) : program_(program), source_(std::move(source)) {
    entry_ = &version(entry);
  }

  Program& program() const { return program_; }
  Function& entry() const { return *entry_; }
  /// This module's own copy of a callee that has a body. Calls name the original.
  Function& version(const Function& callee);
  /// The entry, then all that it may call. Cleanups and pullbacks are left out, as they are never differentiated.
  std::vector<Function*> functions();

  /// Whether one function runs both sweeps, and is the last word: its loops may then be fused, or run again.
  bool may_reschedule() const { return mode == Mode::Joint && form.direction == Direction::Reverse && !form.is_nested; }

  Mode mode = Mode::Joint;
  Form form;
  std::vector<Parameter> parameters;  ///< Empty if exported.
  /// Memory that is not a parameter's, globals included, may have been given a shadow.
  bool has_regions = false;
  /// The adjoints of outside memory are in blocks, and not in cells: see analysis/derivative/outside.h.
  bool has_blocks = false;

 private:
  Program& program_;
  Source source_;
  llvm::DenseMap<const Function*, Function*> versions_;
  Function* entry_;
};

/// As walk(), over the operations that run when no exception is thrown and no pullback is called.
template <class Visit>
void walk_forward(const Block& block, Visit&& visit) {
  for (const Op* op : block.ops) {
    visit(*op);
    if (op->is(Kind::If) || op->is_loop())
      for (const Block* nested : op->blocks) walk_forward(*nested, visit);
  }
}

/// Whether the operation gives a ShadowAllocate's buffer back to the pool.
inline bool releases_shadow(const Op& op) { return op.calls(Intrinsic::ReleaseShadow); }

/// Whether the operation calls a function whose body is known.
inline bool calls_body(const Op& op) { return op.is(Kind::Call) && op.attributes.callee->has_body(); }

/// Calls `visit(from, to)` for each value that the operation passes on unchanged through a Select, a branch or a loop.
void for_each_passed_within(const Op& op, llvm::function_ref<void(Value*, Value*)> visit);

/// Likewise, and through a call to a body too.
void for_each_passed(Module& module, const Op& op, llvm::function_ref<void(Value*, Value*)> visit);

}  // namespace ebb::ir
