// What is asked of the pipeline, and what it gives.
#pragma once

#include "analysis/memory/changes.h"
#include "analysis/problem.h"
#include "transform/transpose/transpose.h"

namespace ebb::transform {

/// A rule that is not from scalars to a scalar, as code that an outer derivative can go through: see nested_rule.h.
struct RuleBodies {
  const ir::Function* push = nullptr;
  const ir::Function* record = nullptr;  ///< Null, as the next is, if the rule has no pullback.
  const ir::Function* pull = nullptr;
};

using BodiesOfRules = llvm::DenseMap<const ir::Function*, RuleBodies>;

struct Request {
  const ir::Function* entry = nullptr;
  std::string name;  ///< What the sweeps are called after.
  ir::Mode mode = ir::Mode::Joint;
  std::vector<ir::Parameter> parameters;
  bool has_regions = false;
  bool check_only = false;
  ir::Form form = {};                     ///< Its width is granted only where that is possible.
  bool is_traced = false;                 ///< It also asks for a copy that traces dependence.
  bool notes_ties = false;                ///< It tells the runtime of each tie that it meets.
  BodiesOfRules rules = BodiesOfRules();  ///< Of a nested derivative, by the functions that have them.
};

struct Derivative {
  std::vector<analysis::Problem> problems;
  bool depends_on_input = false;
  std::vector<ir::Program::Remark> remarks;
  /// Empty if there are problems, or if only a check was asked for. Forward mode has no reverse sweep.
  Sweeps sweeps;
  ir::Direction direction = ir::Direction::Reverse;
  std::int64_t width = 1;
  analysis::Changes changes = {};
  /// The copy of the last of the sweeps that traces dependence, if there is one, and the bits of its counts.
  const ir::Function* traced = nullptr;
  int traced_bits = 0;
  /// Whether a nested one, whose sweeps take the address of the runtime's Sweep first, needs its arguments' ranges.
  bool looks_up = false;
};

}  // namespace ebb::transform
