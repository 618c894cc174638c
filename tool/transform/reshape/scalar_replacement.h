#pragma once

#include "analysis/memory/points_to.h"

namespace ebb::transform {

/// Where an iteration loads what one just before it has stored, as a recurrence or a sum into an element does, makes
/// the loop carry the value. Its adjoint is then carried too, and neither sweep waits for memory. Gives whether there
/// was any.
bool replace_scalars(ir::Program& program, ir::Function& function, const analysis::PointsTo& points_to);

}  // namespace ebb::transform
