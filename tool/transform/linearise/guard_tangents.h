#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace ebb::transform {

/// In reverse mode, a partial derivative that is zero makes an adjoint zero, and so hides all that came before it. This
/// lets it hide a tangent too, even an infinite one, as that of 1 / (1 + exp(800)) needs. Expects all the functions of
/// a derivative in forward mode.
void guard_tangents(ir::Program& program, llvm::ArrayRef<ir::Function*> functions, bool is_nested);

/// The tangent where its partial derivative counts, and otherwise zero. The choice is no part of the program's
/// structure.
ir::Value* only_where(ir::Builder& builder, ir::Value* counts, ir::Value* tangent);

/// The factor, or zero if it is not finite and its partial derivative is zero. A finite one stays, because the
/// derivative of their product needs it.
ir::Value* hide_if_singular(ir::Builder& builder, ir::Value* factor, ir::Value* partial);

}  // namespace ebb::transform
