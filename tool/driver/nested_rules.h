// Rules that are not from scalars to a scalar, in a derivative that is differentiated again. The runtime's NestedRule
// applies them as plain C++, which is lowered with the rule and its closures for the outer derivative to go through.
#pragma once

#include "frontend/importer.h"
#include "transform/request.h"

namespace ebb::driver {

/// Nothing for a rule on tensors, or for one of Ebb's own that is not written for this.
std::optional<transform::RuleBodies> import_bodies_of_rule(frontend::Importer& importer,
                                                           const clang::FunctionDecl& function);

/// The classes whose values a user's rule takes or gives, where it is not a template.
llvm::SmallVector<clang::QualType> classes_of_rule(const clang::FunctionDecl& rule);

}  // namespace ebb::driver
