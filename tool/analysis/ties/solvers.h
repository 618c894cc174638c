// Loops that run until a residual is small, and the tests that pass them by.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/memory/mod_ref.h"
#include "analysis/ties/control.h"

namespace ebb::analysis {

struct ToleranceTest {
  const ir::Op* comparison;
  bool converged;  ///< Its outcome where the residual is small.
  ir::Value* magnitude;
  ir::Value* tolerance;
  ir::Value* residual;  ///< What that is the magnitude of: the operand of an abs, a square or a root.

  /// Whether the residual changes to first order when the solution does, as a norm at zero does not.
  bool is_signed() const;
};

struct Solver {
  llvm::SmallVector<ToleranceTest, 1> tests;
  bool steps_first = true;       ///< Its first step comes before its tests.
  bool lags = false;             ///< A test sets a flag, which ends the next iteration.
  bool has_effects = false;      ///< So it cannot be run again.
  bool solves_in_place = false;  ///< It writes active memory.
};

/// A test before a solver that skips it, and so returns the guess or a constant.
struct Bypass {
  ToleranceTest test;
  bool solves_in_place;
};

struct Solvers {
  llvm::DenseMap<const ir::Op*, Solver> loops{0};
  llvm::DenseMap<const ir::Block*, Bypass> bypasses{0};  ///< By the arm that has no solver.
};

Solvers find_solvers(const ir::Function& function, const Activity& activity, const ModRef& mod_ref);

}  // namespace ebb::analysis
