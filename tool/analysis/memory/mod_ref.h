// Which objects each operation of a module may read and write. A call to a body has the summary of that function and of
// all that it calls. Of code that cannot be seen it assumes the worst, unless a declared summary says less.
#pragma once

#include "analysis/memory/points_to.h"

namespace ebb::analysis {

/// The floating values of some objects, and the other values of some.
struct Contents {
  Objects floats;
  Objects others;

  static Contents all_of(const Objects& objects) { return {objects, objects}; }
  Objects objects() const { return floats | others; }
  /// Gives whether this grew.
  bool add(const Contents& more);
};

struct Effects {
  Contents read;
  /// Freeing an object counts, and so does a Local, whose block ends its life.
  Contents written;
  /// It does what cannot be undone or done twice: output, a volatile access, or whatever an opaque call does.
  bool is_external = false;

  /// Gives whether this grew.
  bool add(const Effects& more);
};

class ModRef {
 public:
  ModRef(ir::Module& module, const PointsTo& points_to);

  /// Of the operation and the functions that it calls, but not of the blocks in it.
  Effects of(const ir::Op& op) const;
  /// Of a function of the module, when it returns. Nothing sees what is done on the way to an exception.
  const Effects& of(const ir::Function& function) const { return summaries_.find(&function)->second; }
  /// What an opaque call does through one of its arguments.
  Effects through(const ir::Op& call, unsigned argument) const;
  /// What a scalar access, a Copy, a Fill or a Free touches through one of its addresses.
  Contents at(const ir::Op& access, unsigned operand = 0) const;
  /// What any unseen code may read and write without being handed it.
  const Objects& escaped() const { return escaped_; }

  /// The abstract locations of the contents. Two accesses may touch the same bytes only if they have one in common.
  /// Within an object, a store of any type may overwrite any other, as storage can be reused. The objects that the
  /// caller shares may also overlap one another, where they hold the same kind of value.
  using Locations = llvm::SparseBitVector<64>;
  Locations locations(const Contents& contents) const;
  /// The location that the floating values of all shared objects have in common.
  static constexpr unsigned kSharedFloats = 0;
  bool may_overlap(const Contents& a, const Contents& b) const { return locations(a).intersects(locations(b)); }

  const PointsTo& points_to() const { return points_to_; }

 private:
  Effects of_opaque(const ir::Op& call) const;
  Effects of(const ir::Block& block) const;

  ir::Module& module_;
  const PointsTo& points_to_;
  Objects escaped_;
  llvm::DenseMap<const ir::Function*, Effects> summaries_;
};

}  // namespace ebb::analysis
