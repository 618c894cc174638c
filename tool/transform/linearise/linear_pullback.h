#pragma once

#include "ir/cloner.h"
#include "ir/module.h"

namespace ebb::transform {

/// Whether the closure of a Custom operation is linear in its arguments, so that it can serve either mode.
bool has_linear_closure(const ir::Op& custom);

/// Makes the tangent of a Custom operation from those of its inputs: by its closure, or as a Pullback.
///
/// Where the closure is linear, its products become Scale and Quotient, so that a zero contributes zero, and its
/// partial derivatives are computed beside the value, where they can share its work. Any other closure, such as one
/// that clips, must be of the mode in use. It is called as it is written, unless it would be given only zeros.
///
/// `primal` maps the values that the closure captures. `tangents` has a null for each input that is not active.
ir::Value* linearise_custom(ir::Builder& builder, const ir::Op& custom, const ir::Cloner& primal,
                            llvm::ArrayRef<ir::Value*> tangents, const ir::Form& form);

}  // namespace ebb::transform
