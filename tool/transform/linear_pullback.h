#pragma once

#include "ir/cloner.h"

namespace ebb::transform {

/// Makes the tangent of a Custom operation: a Pullback from the tangents of the inputs that have one.
///
/// Where the rule's closure is linear in its cotangent, its products become Scale and Quotient, so that a zero adjoint
/// contributes zero, and its partial derivatives are computed beside the value, where they can share its work. Any
/// other closure, such as one that clips, is called as it is written, unless the cotangent is zero.
///
/// `primal` maps the values that the closure captures. `tangents` has a null for each input that is not active.
ir::Value* linearise_custom(ir::Builder& builder, const ir::Op& custom, const ir::Cloner& primal,
                            llvm::ArrayRef<ir::Value*> tangents);

}  // namespace ebb::transform
