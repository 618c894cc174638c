// Writes C that names a function or a variable from the end of a C file. Such text is only ever the body of a thunk.
#pragma once

#include "frontend/speller.h"

namespace ebb::frontend {

/// The argument of that type which the IR value `name` stands for.
Speller::Text c_argument(clang::QualType type, const std::string& name);
/// The IR value of a call with that result. An aggregate is stored at $0.
Speller::Text c_result(clang::QualType type, const std::string& call);

Speller::Text c_call(const clang::FunctionDecl& function, llvm::ArrayRef<std::string> arguments);
/// The pointer is the first argument.
Speller::Text c_call(const clang::FunctionProtoType& type, llvm::ArrayRef<std::string> arguments);

Speller::Text c_address(const clang::ValueDecl& declaration);

}  // namespace ebb::frontend
