#pragma once

#include "transform/ties/context.h"

namespace ebb::transform {

/// Inlines the calls that only test varied values for equality, as `all_of` or an `operator==` may, so that each test
/// is in one function with what it controls. Gives whether there was one.
bool inline_tests(const TieContext& context, ir::Function& function);

}  // namespace ebb::transform
