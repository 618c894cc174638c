// What a test of equality on varied values is for. At its tie the program takes a special path, where at every point
// nearby it takes the general one.
#pragma once

#include "analysis/memory/mod_ref.h"
#include "analysis/ties/quantities.h"

namespace ebb::analysis {

/// If the operation tests varied values for equality, its outcome where they differ. `0 < abs(x)` is such a test too.
std::optional<bool> general_outcome(const ir::Op& op, const Activity& activity, const ir::Form& form);

struct Equality {
  enum class Purpose : std::uint8_t {
    /// The general path computes with what is compared. If it gives the same values, the special one only saves work.
    ShortCut,
    /// One side is a key that the general path replaces with the other, as in a setter or a cache of one entry. The
    /// control's results are only those that bear on floating values.
    Key,
    /// A short cut that is spelt as two tests of order. Where neither `x > 0` nor `x < 0` holds, the program takes a
    /// path that it takes nowhere else. The general one is that on the first test's side.
    Side,
  };

  Purpose purpose;
  const ir::Op* test;  ///< The control's comparison, unless that only tests a loop's tally of this one.
  Control control;
  bool general;  ///< The comparison's outcome on the general path.
  /// Unless it is a Key: the rules applied before it, through which the general path would take a derivative.
  llvm::SmallSetVector<const ir::Op*, 2> rules = {};
};

/// In order. The tests that are meant, such as those of a search or a fixed point, are left out.
std::vector<Equality> find_equalities(ir::Module& module, const ir::Function& function, const Activity& activity,
                                      const ModRef& mod_ref, const Outline& outline);

}  // namespace ebb::analysis
