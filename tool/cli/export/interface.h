// What an exported header needs before its declarations.
#pragma once

#include "cli/export/flatten.h"

namespace ebb::cli {

/// Calls `visit` for each declaration of the flattened text that is at namespace scope, the namespaces apart.
void for_each_declaration(clang::ASTContext& context, llvm::function_ref<void(const clang::Decl&)> visit);

/// Where the declaration begins and ends in the text, with its attributes and its semicolon.
std::pair<std::size_t, std::size_t> extent_of(const clang::Decl& declaration);

/// An #include for each of the types that is the standard library's.
std::string include_standard(llvm::ArrayRef<const clang::TagDecl*> types);

/// The start of the text, as far as defines the other types, less the definitions that a header cannot hold.
/// `whole` asks for all of the text if any is needed.
llvm::Expected<std::string> define_types(clang::ASTContext& context, const Flattened& source,
                                         llvm::ArrayRef<const clang::TagDecl*> types, bool whole);

/// Whether the text uses any class of another library than Ebb.
bool uses_library_classes(clang::ASTContext& context);

}  // namespace ebb::cli
