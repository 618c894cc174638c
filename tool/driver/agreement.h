// Makes files that share an inline function agree on the rules for the derivatives that it takes.
#pragma once

#include "driver/front_end.h"
#include "frontend/importer.h"

namespace ebb::driver {

/// Declares what notes this file's rules for the request, and gives statements that throw if another file's differ.
/// `sharers` are the functions from which the request is made, and that other files may define too.
std::string require_agreement(const Importer& importer, const ir::Function& entry, clang::QualType key,
                              llvm::ArrayRef<const clang::NamedDecl*> sharers);

}  // namespace ebb::driver
