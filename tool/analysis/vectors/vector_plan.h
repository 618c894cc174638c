// Whether the iterations of a loop can run side by side in SIMD lanes, inner loops and branches included.
//
// A value is uniform if it is the same in every lane. An object that an iteration makes is private: each of its scalars
// becomes a vector, with one for each lane. Other memory is shared, and iterations may only add to it, or else keep to
// their own elements, or meet at an element in the order of the loop's text.
#pragma once

#include "analysis/loops/reuse.h"
#include "analysis/loops/sums.h"
#include "analysis/memory/alias.h"

namespace ebb::analysis {

/// An address as seen from the lanes: uniform + slope * index + varying bytes from the root.
struct LaneAddress {
  ir::Value* root = nullptr;
  ir::Polynomial uniform;
  ir::Polynomial slope;
  ir::Polynomial varying;
  bool is_private = false;

  bool is_uniform() const { return !is_private && slope == ir::Polynomial() && varying == ir::Polynomial(); }
  bool is_contiguous(ir::Type element) const {
    return varying == ir::Polynomial() && slope == ir::Polynomial(is_private ? 0 : element.size());
  }
  /// Contiguous, with the last lane first.
  bool is_backward(ir::Type element) const {
    return !is_private && varying == ir::Polynomial() && slope == ir::Polynomial(-std::int64_t{element.size()});
  }
};

class VectorPlan {
 public:
  VectorPlan(const ir::Op& loop, const Uses& uses, const Aliasing& aliasing);

  /// Why the loop cannot run in lanes. Empty if it can.
  llvm::StringRef obstacle() const { return obstacle_; }

  const ir::Op& loop() const { return loop_; }
  bool is_varying(const ir::Value* value) const { return varying_.contains(value); }
  bool is_private(ir::Value* pointer) const { return private_.contains(ir::root_of(pointer)); }
  LaneAddress address(ir::Value* root, const ir::Polynomial& bytes) const;
  LaneAddress address(ir::Value* pointer) const {
    return address(ir::root_of(pointer), ir::Polynomial::offset_of(pointer));
  }
  /// Whether only some of the lanes may run the operation.
  bool is_masked(const ir::Op& op) const;
  /// For a load whose lanes are far apart and which is repeated: it is gathered once, into a private array.
  std::optional<Reuse> packed(const ir::Op& load) const;

  /// The size of the widest floating type, which fills a vector register.
  unsigned unit() const { return unit_; }
  /// Pairs of accesses whose ranges must be found apart at run time.
  llvm::ArrayRef<std::pair<const ir::Op*, const ir::Op*>> checks() const { return checks_; }
  /// Whether nothing but other additions touches the memory that this Accumulate adds to, so that it may be delayed.
  bool may_delay(const ir::Op& accumulate) const { return !ordered_.contains(&accumulate); }

  enum class Order : std::uint8_t {
    Upwards,    ///< The groups of iterations, and then those that are left.
    Downwards,  ///< Likewise, from the top.
    /// Those that are left, at the top; then the groups, upwards. The loop descends, and adds to elements that it has
    /// passed, so each such addition waits for the group that uses its element.
    Delayed,
  };
  Order order() const { return order_; }
  /// For how many iterations an Accumulate must wait.
  std::int64_t delay(const ir::Op& accumulate) const { return delays_.lookup(&accumulate); }

 private:
  void fail(llvm::StringRef obstacle);
  bool propagate(const ir::Block& block);
  bool loads_varying(const ir::Op& load) const;
  bool inherit(const ir::Value* to, ir::Value* from);
  void check(const ir::Op& op);
  void check_memory(const ir::Op& op);
  void check_dependences(const Aliasing& aliasing);
  void check_pair(const ir::Op& write, const ir::Op& other);
  void choose_order();

  const ir::Op& loop_;
  llvm::StringRef obstacle_;
  llvm::DenseSet<const ir::Value*> varying_;
  llvm::DenseSet<const ir::Value*> private_;
  llvm::DenseMap<std::int64_t, ir::Values> saved_;  ///< What is stored to each field of the tape.
  std::vector<const ir::Op*> shared_accesses_;
  std::vector<std::pair<const ir::Op*, const ir::Op*>> checks_;
  llvm::DenseSet<const ir::Op*> ordered_;
  /// Two accesses that come to one element, the second that many iterations above the first.
  struct Meeting {
    const ir::Op* lower;
    const ir::Op* upper;
    std::int64_t iterations;
  };
  std::vector<Meeting> meetings_;
  llvm::DenseMap<const ir::Op*, std::int64_t> delays_;
  Order order_ = Order::Upwards;
  unsigned unit_ = 4;
};

inline constexpr std::int64_t kWidestStencil = 6;

inline bool unites_lanes(const ir::Op& op) { return op.calls(ir::Intrinsic::AnyLane); }

/// Whether the If only skips work on zeros. If any lane needs its first arm, all run it.
inline bool is_shortcut(const ir::Op& op) { return op.is(ir::Kind::If) && op.attributes.shortcut; }

}  // namespace ebb::analysis
