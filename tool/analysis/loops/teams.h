// Whether the shares of a team For, in a linearised function, can run on threads of their own.
//
// The program's own accesses have no race, or it would be wrong already. But the reverse of a read is an addition, and
// many threads may read one value. So the shadows that each share reads are worked out before the loop, and the runtime
// gives a share a private copy of those that another also reads. Where they cannot be, as behind a pointer that the
// loop loads or in a function that it calls, each share keeps its additions until the loop ends, which costs more.
#pragma once

#include "analysis/loops/sums.h"
#include "analysis/memory/alias.h"
#include "ir/polynomial.h"

namespace ebb::analysis {

/// The accesses of one kind to the shadows behind one pointer.
struct SharedShadow {
  /// From `start + least` to `start + most` bytes, where `start` is the same throughout a share.
  struct Extreme {
    ir::Polynomial start;
    std::int64_t least;
    std::int64_t most;
  };

  ir::Value* root;
  /// The floating type that is read. Empty if the accesses write.
  std::optional<ir::Type> read;
  std::vector<const ir::Op*> accesses{};
  /// They lie between the outermost of these. Empty if they may be anywhere in the root's buffer.
  std::vector<Extreme> extremes{};
  bool is_bounded = true;
};

/// Whether the operation, or anything that it holds or calls, could tell which thread runs it.
bool may_observe_thread(const ir::Op& op);

class TeamPlan {
 public:
  /// In forward mode, nothing `is_transposed`.
  TeamPlan(const ir::Op& team, const Uses& uses, Aliasing& aliasing, bool is_transposed);

  /// Why it cannot. Empty if it can.
  llvm::StringRef obstacle() const { return obstacle_; }
  bool adds_later() const { return adds_later_; }
  /// Empty if it adds later, or if no share reads a shadow that is not its own.
  llvm::ArrayRef<SharedShadow> shadows() const { return shadows_; }

 private:
  /// `work` is the team's body, or that of a function that it calls.
  void check(const ir::Block& work);
  void note_access(const ir::Op& op, const ir::Block& work);
  void add(const ir::Op& access, ir::Value* address, std::optional<ir::Type> read);
  void bound(SharedShadow& shadow, const ir::Op& access, const ir::Polynomial& offset) const;
  /// Whether the value can be computed before the loop, for any share.
  bool is_known_early(const ir::Value* value) const;

  const ir::Op& team_;
  const Uses& uses_;
  Aliasing& aliasing_;
  bool is_transposed_;
  llvm::StringRef obstacle_;
  std::vector<SharedShadow> shadows_;
  llvm::DenseSet<const ir::Function*> callees_;
  bool writes_anywhere_ = false;
  bool adds_later_ = false;
};

}  // namespace ebb::analysis
