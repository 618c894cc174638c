#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// One line that shows a position. Empty if the user did not write it.
using DescribeSite = std::function<std::string(const ir::Site&)>;

/// The user's line that the operation comes from.
std::string line_of(const DescribeSite& describe, const ir::Op& op, bool shows_code = true);

/// Makes a sweep throw at the first adjoint or tangent that is NaN or infinite, and name the line that gave it.
/// Expects a finished sweep of scalars, without dead code.
void check_finite(ir::Program& program, ir::Function& sweep, const DescribeSite& describe);

}  // namespace ebb::transform
