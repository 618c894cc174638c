// Calls to the vector versions of mathematical functions, which may round otherwise than the scalar ones.
#pragma once

#include "ir/builder.h"

namespace ebb::transform {

/// Calls the vector version of what `call` calls. The operands are all vectors, or all scalars.
ir::Value* call_vector_version(ir::Builder& builder, const ir::Op& call, llvm::ArrayRef<ir::Value*> operands);

/// Where some calls of a function that may tie are on vectors, makes the others use the vector version too, so that
/// equal arguments give equal results. Expects all of a derivative, after vectorisation.
void keep_ties(ir::Program& program, llvm::ArrayRef<ir::Function*> functions);

}  // namespace ebb::transform
