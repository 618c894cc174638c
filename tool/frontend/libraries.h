// What derivatives/libraries.def says of libraries, which explains each kind of fact.
#pragma once

#include "frontend/clang.h"

namespace ebb::frontend {

/// An #include for each header of derivatives/ whose library the file uses. The tool puts them at the file's end, so
/// the order of its own includes never matters.
std::string include_derivatives_of_libraries(clang::Sema& sema);

/// The directives for the parts of the runtime that the text uses and that <ebb/ebb.h> leaves out.
std::string include_runtime_for(llvm::StringRef generated);

/// One that is a library wherever it is installed.
struct NamedLibrary {
  llvm::StringRef name;
  llvm::StringRef path;
  llvm::StringRef header;
};

/// Null if it is in none.
const NamedLibrary* named_library_of(const clang::Decl& declaration);
bool is_in_named_library(const clang::SourceManager& sources, clang::SourceLocation at);

/// Empty in the global namespace.
llvm::StringRef outermost_namespace_of(const clang::Decl& declaration);

struct Container {
  llvm::StringRef walker;
  unsigned element;
  bool owns;
};

/// Null if it is none.
const Container* container_of(const clang::ClassTemplateSpecializationDecl& instance);

/// Its kind of ebb::detail::Storage, or null.
const llvm::StringRef* storage_of_holder(const clang::ClassTemplateSpecializationDecl& instance);

enum class Trait : std::uint8_t {
  Layer,
  TestsStructure,
  AlwaysActive,
  Nests,
  Text,
  Bookkeeper,
  PassesConstOn,
  SharesStorage,
  StartOfArray,
  ContiguousIterator,
  OwnsDerived,
  CountsOwners,
  ReversesBases,
  TakesLock,
  MpiFunction,
  MpiObject,
  MpiHoldsAddresses,
  MpiDatatype,
  MpiWorksOnDatatypes,
  MpiAlwaysActive,
  MpiLocal,
  MpiKeepsAddress,
  MpiStarts,
  MpiSends,
  MpiReceives,
};

bool has_trait(const clang::NamedDecl& declaration, Trait trait);
bool has_trait(llvm::StringRef name, Trait trait);

inline bool is_layer(const clang::FunctionDecl& function) { return has_trait(function, Trait::Layer); }

}  // namespace ebb::frontend
