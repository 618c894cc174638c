#include "frontend/libraries.h"

namespace ebb::frontend {
namespace {

using namespace clang;

struct Library {
  llvm::StringLiteral guard;  ///< A macro of its own.
  llvm::StringLiteral header;
  llvm::StringLiteral names = "";  ///< What the header needs, and another file with that guard may not declare.
};

constexpr llvm::StringLiteral kCblasNames =
    "cblas_sgemm cblas_dgemm cblas_strsm cblas_dtrsm cblas_sscal cblas_dscal CblasRowMajor CblasConjTrans";

constexpr std::array<Library, 7> kLibraries{{{"EIGEN_CORE_H", "eigen.h"},
                                             {"EIGEN_CORE_MODULE_H", "eigen.h"},
                                             {"CBLAS_H", "cblas.h", kCblasNames},
                                             {"__GSL_CBLAS_H__", "cblas.h", kCblasNames},
                                             {"MPI_VERSION", "mpi.h"},
                                             {"_LIBCPP_VERSION", "libcxx.h"},
                                             {"EBB_CUDA", "cuda.h"}}};

struct RuntimePart {
  llvm::StringLiteral word;  ///< With which generated code uses it.
  llvm::StringLiteral header;
};

constexpr std::array<RuntimePart, 4> kRuntimeParts{{{"Journal::", "replay/journal.h"},
                                                    {"Steps::", "replay/schedule.h"},
                                                    {"Team::", "threads/team.h"},
                                                    {"ShadowCopies::", "threads/copies.h"}}};

// The names of the namespaces round the declaration, from the innermost.
llvm::SmallVector<llvm::StringRef, 4> namespaces_of(const Decl& declaration) {
  llvm::SmallVector<llvm::StringRef, 4> names;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) names.push_back(space->getName());
  return names;
}

bool is_used(Sema& sema, const Library& library) {
  const auto is_declared = [&](llvm::StringRef name) {
    return name.empty() || !sema.Context.getTranslationUnitDecl()->lookup(sema.PP.getIdentifierInfo(name)).empty();
  };
  return sema.PP.isMacroDefined(library.guard) && llvm::all_of(llvm::split(library.names, ' '), is_declared);
}

}  // namespace

std::string include_derivatives_of_libraries(Sema& sema) {
  std::string text;
  for (const Library& library : kLibraries)
    if (is_used(sema, library)) text += ("#include <ebb/derivatives/" + library.header + ">\n").str();
  return text;
}

std::string include_runtime_for(llvm::StringRef generated) {
  std::string text;
  for (const RuntimePart& part : kRuntimeParts)
    if (generated.contains(part.word)) text += ("#include <ebb/detail/" + part.header + ">\n").str();
  return text;
}

bool is_in_eigen(const Decl& declaration) {
  const auto names = namespaces_of(declaration);
  return !names.empty() && names.back() == "Eigen";
}

bool is_in_eigen(const SourceManager& sources, SourceLocation at) {
  return llvm::StringRef(sources.getPresumedLoc(at).getFilename()).contains("Eigen/src/");
}

const ClassTemplateSpecializationDecl* as_eigen(QualType type, llvm::StringRef name) {
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance != nullptr && instance->getName() == name && is_in_eigen(*instance) ? instance : nullptr;
}

bool is_layer(const FunctionDecl& function) {
  const auto names = namespaces_of(function);
  return is_in_eigen(function) ||
         (names.size() == 2 && names[1] == "ebb" && llvm::is_contained({"eigen", "cblas", "linear"}, names[0]));
}

}  // namespace ebb::frontend
