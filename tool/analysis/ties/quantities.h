// The tests that a function makes of the sign of one quantity, such as `x` or `a - b`, and the sides that they take
// where it is zero.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/ties/control.h"

namespace ebb::analysis {

/// Whether a floating value may depend on an input: of this derivative or, if that is nested, of one round it.
bool may_vary(const ir::Value* value, const Activity& activity, const ir::Form& form);

struct Kink {
  const ir::Op* test;  ///< A Lt or a Le, or else a Call that reads a sign bit.
  const ir::Value* signed_zero =
      {};                       ///< The quantity as this test has it. Null for a difference, whose zero is positive.
  bool is_reversed = false;     ///< It tests whether the quantity is above zero, and not below.
  bool is_swapped = false;      ///< It has a difference the other way round.
  bool is_free = false;         ///< No value depends on the side that it takes.
  bool serves_closure = false;  ///< It is one of a rule's.

  bool reads_sign() const { return test->is(ir::Kind::Call); }
  /// The side that it takes at the tie. One that reads the sign bit takes the other side of a negative zero.
  bool is_below() const { return reads_sign() ? is_swapped : test->is(ir::Kind::Le) != is_reversed; }
};

struct Kinks {
  Kink leader;
  llvm::SmallVector<Kink, 2> comparisons;
};

/// For each quantity, unless its tests take no side.
std::vector<Kinks> find_kinks(const ir::Function& function, const Activity& activity, const ir::Form& form);

}  // namespace ebb::analysis
