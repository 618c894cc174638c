// Outside memory is what the function has not made, and has not been given a shadow for: scratch in a plain argument,
// or a global. Its adjoints are looked up by address. They are kept in dense blocks where that is safe, or else in
// cells.
#pragma once

#include "analysis/derivative/homes.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

bool has_outside(const Objects& objects);

/// Whether the operation may touch the shadow of outside memory through that address.
bool is_outside_access(const ir::Op& op, unsigned operand, const PointsTo& points_to, const Homes& homes);

/// Why the module needs cells, or nothing if blocks will do. Unlike a cell, a block does not know the types and the
/// values that it is for. So every write to outside memory must be seen, and nothing else may look there for an
/// adjoint.
llvm::StringRef why_cells(ir::Module& module, const ModRef& mod_ref, const Homes& homes);

}  // namespace ebb::analysis
