#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Runs independent iterations side by side in SIMD lanes, where that is judged to pay: inner loops and outer ones,
/// forward and reverse. The width is left to the compiler of the generated code. The original loop stays behind, for
/// the iterations that are left over and for arrays that turn out to overlap. Expects transposed, simplified IR, and
/// leaves IR on which only dead code may still be removed.
void vectorise(ir::Program& program, ir::Function& function, bool vector_math);

}  // namespace ebb::transform
