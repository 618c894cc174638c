#include "frontend/libraries.h"

#include "frontend/name_table.h"
#include "llvm/Support/Path.h"

namespace ebb::frontend {
namespace {

using namespace clang;

struct Header {
  llvm::StringRef file;
  llvm::StringRef macros;
  llvm::StringRef needs;
  llvm::StringRef calls;
  llvm::StringRef spellings;
};

struct Facts {
  Facts() {
#define EBB_HEADER(file, macros, needs) headers.push_back({file, macros, needs, "", ""});
#define EBB_HEADER_FOR_CALLS(file, macros, calls, spellings) headers.push_back({file, macros, "", calls, spellings});
#define EBB_LIBRARY(name, path, header) libraries.push_back({name, path, header});
#define EBB_CONTAINER(names, walker, element, owns) containers.add_all(names, {walker, element, owns});
#define EBB_HOLDER(storage, names) holders.add_all(names, #storage);
#define EBB_TRAIT(trait, names) traits[Trait::trait].add_all(names, {});
#include "ebb/derivatives/libraries.def"
  }

  std::vector<Header> headers;
  std::vector<NamedLibrary> libraries;
  NameTable<Container> containers;
  NameTable<llvm::StringRef> holders;
  std::map<Trait, NameTable<std::monostate>> traits;
};

const Facts& facts() {
  static const Facts facts;
  return facts;
}

struct RuntimePart {
  llvm::StringLiteral word;  ///< With which generated code uses it.
  llvm::StringLiteral header;
};

constexpr std::array<RuntimePart, 7> kRuntimeParts{{{"Blocks::", "sweep/blocks.h"},
                                                    {"Trial::", "ties/trial.h"},
                                                    {"Keys::", "ties/keys.h"},
                                                    {"Journal::", "replay/journal.h"},
                                                    {"Steps::", "replay/schedule.h"},
                                                    {"Team::", "threads/team.h"},
                                                    {"ShadowCopies::", "threads/copies.h"}}};

bool is_referenced(const NamedDecl* found) {
  const auto* pattern = dyn_cast<FunctionTemplateDecl>(found);
  return pattern != nullptr ? !pattern->specializations().empty() : isa<FunctionDecl>(found) && found->isReferenced();
}

bool is_called(Sema& sema, llvm::StringRef name, llvm::StringRef spellings) {
  // The second has the C functions that are declared in any other scope.
  const std::array<const DeclContext*, 3> scopes{sema.Context.getTranslationUnitDecl(),
                                                 sema.Context.getExternCContextDecl(), sema.getStdNamespace()};
  return llvm::any_of(llvm::split(spellings, ' '), [&](llvm::StringRef spelling) {
    const auto [before, after] = spelling.split('*');
    const IdentifierInfo* whole = sema.PP.getIdentifierInfo((before + name + after).str());
    return llvm::any_of(scopes, [&](const DeclContext* scope) {
      return scope != nullptr && llvm::any_of(scope->lookup(whole), is_referenced);
    });
  });
}

bool is_used(Sema& sema, const Header& header) {
  const auto is_defined = [&](llvm::StringRef macro) { return macro.empty() || sema.PP.isMacroDefined(macro); };
  const auto is_declared = [&](llvm::StringRef name) {
    return name.empty() || !sema.Context.getTranslationUnitDecl()->lookup(sema.PP.getIdentifierInfo(name)).empty();
  };
  const auto is_needed = [&](llvm::StringRef name) { return name.empty() || is_called(sema, name, header.spellings); };
  return llvm::any_of(llvm::split(header.macros, ' '), is_defined) &&
         llvm::any_of(llvm::split(header.calls, ' '), is_needed) &&
         llvm::all_of(llvm::split(header.needs, ' '), is_declared);
}

}  // namespace

std::string include_derivatives_of_libraries(Sema& sema) {
  std::string text;
  for (const Header& header : facts().headers)
    if (is_used(sema, header)) text += ("#include <ebb/derivatives/" + header.file + ">\n").str();
  return text.empty() ? text : "#include <ebb/detail/scoped_marks.h>\n" + text;
}

std::string include_runtime_for(llvm::StringRef generated) {
  std::string text;
  for (const RuntimePart& part : kRuntimeParts)
    if (generated.contains(part.word)) text += ("#include <ebb/detail/" + part.header + ">\n").str();
  return text;
}

llvm::StringRef outermost_namespace_of(const Decl& declaration) {
  const NamespaceDecl* outermost = nullptr;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space;
  return outermost != nullptr ? outermost->getName() : "";
}

const NamedLibrary* named_library_of(const Decl& declaration) {
  const llvm::StringRef space = outermost_namespace_of(declaration);
  for (const NamedLibrary& library : facts().libraries)
    if (library.name == space) return &library;
  return nullptr;
}

bool is_in_named_library(const SourceManager& sources, SourceLocation at) {
  const llvm::StringRef file = sources.getPresumedLoc(at).getFilename();
  return llvm::any_of(facts().libraries, [&](const NamedLibrary& library) {
    // Such as <Eigen/Core>.
    const bool is_module =
        llvm::sys::path::parent_path(file).ends_with(library.name) && !llvm::sys::path::has_extension(file);
    return is_module || llvm::cantFail(llvm::GlobPattern::create(library.path)).match(file);
  });
}

const Container* container_of(const ClassTemplateSpecializationDecl& instance) {
  return facts().containers.find(instance);
}

const llvm::StringRef* storage_of_holder(const ClassTemplateSpecializationDecl& instance) {
  return facts().holders.find(instance);
}

bool has_trait(const NamedDecl& declaration, Trait trait) {
  return facts().traits.at(trait).find(declaration) != nullptr;
}

bool has_trait(llvm::StringRef name, Trait trait) { return facts().traits.at(trait).find(name) != nullptr; }

}  // namespace ebb::frontend
