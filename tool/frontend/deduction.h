// Finds the function, among those that a rule or a stand-in offers, that takes given parameters.
#pragma once

#include "frontend/clang.h"

namespace ebb::frontend {

/// `T` and `const T&` pass the same thing.
clang::QualType passed(clang::QualType type);

/// The function, or the instance of the template, that has exactly these parameters; a method's object is the first.
/// Template arguments that the parameters do not reveal are taken from `fallback`. Null if there is none.
clang::FunctionDecl* specialise(clang::Sema& sema, clang::NamedDecl* candidate,
                                llvm::ArrayRef<clang::QualType> parameters,
                                const clang::TemplateArgumentList* fallback = nullptr);

}  // namespace ebb::frontend
