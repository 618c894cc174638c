// A copy of a derivative that tells which outputs depend on which inputs, whatever their values.
//
// Every partial derivative and every sign is replaced by 1, so a linear value counts the paths that lead to it, and
// nothing cancels. Counts are whole numbers, held in the same floating types and shadows. They are kept modulo a prime,
// so that they stay exact, and in a form in which only the count of no paths at all is zero.
#pragma once

#include "ir/ir.h"

namespace ebb::transform {

struct Tracing {
  std::vector<ir::Function*> functions;
  /// Of the prime, which fits the narrowest floating type that holds a count: see the runtime's path_counts.h.
  int bits = 0;
};

/// Copies the function, and those that it calls among `sweeps`. They must be as linearisation or transposition has left
/// them, and must do all their linear arithmetic in the IR. The copy of `entry` comes first.
Tracing trace_dependence(ir::Program& program, const ir::Function& entry, llvm::ArrayRef<ir::Function*> sweeps);

}  // namespace ebb::transform
