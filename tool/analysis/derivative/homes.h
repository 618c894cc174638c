// Where the tangent, and so the adjoint, of each value in memory lives. A value that was promoted has a local variable.
// The rest have, in order of preference:
//   a buffer beside the object, whose address is computed alongside the object's;
//   such a buffer, found at run time from the object's address;
//   a cell of the shadow memory, keyed by address, which needs no knowledge of owners.
// The choice is made for each allocation, so that a value never has two homes.
#pragma once

#include "analysis/derivative/activity.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {

enum class Route : std::uint8_t {
  None,    ///< The access touches nothing active.
  Beside,  ///< The pointer has a shadow pointer.
  Found,   ///< It points into a buffer that is registered, so one search serves all of an array.
  Keyed,   ///< Each access is looked up.
};

/// How many of the operation's first operands are addresses of floating values.
unsigned addresses_in(const ir::Op& op);

class Homes {
 public:
  Homes(ir::Module& module, const PointsTo& points_to, const Activity& activity, bool optimise);

  /// How to reach the shadow of what a pointer of a memory operation points to.
  Route route(const ir::Op& op, unsigned operand = 0) const;
  bool has_shadow_pointer(const ir::Value* pointer) const;

  bool has_buffer(ObjectId object) const { return shadowed_.test(object) && !keyed_.test(object); }
  bool is_keyed(ObjectId object) const { return shadowed_.test(object) && keyed_.test(object); }
  bool is_registered(ObjectId object) const { return registered_.test(object); }
  /// Whether a Free may end an object that the shadow memory knows of.
  bool frees_registered(const ir::Op& free) const {
    return registered_.intersects(points_to_.objects(free.operands[0]));
  }

  /// Whether the operation's function must be written out with a sweep, and cannot simply be called.
  bool needs_derivative(const ir::Op& op) const;
  /// Whether a call to a bodiless function must be made in the form that has derivatives.
  bool is_active(const ir::Op& call) const;
  /// Whether calls to the function must go to a version that has derivatives.
  bool is_active(const ir::Function& version) const { return active_.contains(&version); }

 private:
  void for_each_op(llvm::function_ref<void(const ir::Op&)> visit) const;
  bool touches_shadow(const ir::Op& op, unsigned operand) const;
  void find_indirect_pointers();
  void find_active_functions();
  ir::Module& module_;
  const PointsTo& points_to_;
  const Activity& activity_;
  std::vector<ir::Function*> functions_;
  Objects shadowed_;
  Objects keyed_;
  Objects registered_;
  llvm::DenseSet<const ir::Value*> indirect_;  ///< Roots whose origin cannot be followed through the SSA graph.
  llvm::DenseSet<const ir::Function*> active_;
};

}  // namespace ebb::analysis
