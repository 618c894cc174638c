// The libraries, beside the standard one, for which Ebb has headers in derivatives/. A file need not include those: the
// tool does, at its end, so the order of the file's own includes never matters.
#pragma once

#include "frontend/clang.h"

namespace ebb::frontend {

/// An #include for each such library that the file uses.
std::string include_derivatives_of_libraries(clang::Sema& sema);

/// The directives for the parts of the runtime that the text uses and that <ebb/ebb.h> leaves out.
std::string include_runtime_for(llvm::StringRef generated);

/// Whether the declaration is Eigen's, whose headers are as often found by -I as among the system's.
bool is_in_eigen(const clang::Decl& declaration);
bool is_in_eigen(const clang::SourceManager& sources, clang::SourceLocation at);

/// The specialisation, if the type is one of Eigen's template of that name.
const clang::ClassTemplateSpecializationDecl* as_eigen(clang::QualType type, llvm::StringRef name);

/// Whether the function is a layer of expression templates, or a loop that stands in for one. The objects that they
/// pass about dissolve only if every layer is inlined.
bool is_layer(const clang::FunctionDecl& function);

}  // namespace ebb::frontend
