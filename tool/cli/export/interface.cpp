#include "cli/export/interface.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Tooling/Inclusions/StandardLibrary.h"
#include "cli/failure.h"
#include "frontend/types.h"

namespace ebb::cli {
namespace {

using namespace clang;

bool is_in_text(const Decl& declaration) {
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  return sources.isWrittenInMainFile(sources.getExpansionLoc(declaration.getLocation()));
}

void visit_scope(const DeclContext& scope, llvm::function_ref<void(const Decl&)> visit) {
  for (const Decl* declaration : scope.decls()) {
    if (declaration->isImplicit() || !is_in_text(*declaration)) continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      visit_scope(*cast<DeclContext>(declaration), visit);
    else
      visit(*declaration);
  }
}

// The declaration at namespace scope whose text holds that of the type.
const Decl& outermost(const TagDecl& type) {
  const TagDecl* tag = &type;
  while (const auto* outer = dyn_cast<TagDecl>(tag->getLexicalDeclContext())) tag = outer;
  if (const auto* record = dyn_cast<CXXRecordDecl>(tag);
      record != nullptr && record->getTemplateInstantiationPattern() != nullptr)
    tag = record->getTemplateInstantiationPattern();
  if (const TypedefNameDecl* name = tag->getTypedefNameForAnonDecl()) return *name;
  return tag->getDefinition() != nullptr ? *tag->getDefinition() : *tag;
}

bool is_standard(const TagDecl& type) {
  const DeclContext* scope = &type;
  while (scope != nullptr && !scope->isStdNamespace()) scope = scope->getParent();
  return scope != nullptr;
}

/// Where a start of the text ends, and what closes the scopes that are open there.
struct Cut {
  std::size_t offset = 0;
  std::string closing;
};

Cut cut_after(const Decl& declaration, const Flattened& source) {
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  Cut cut;
  if (is_in_text(declaration)) {
    cut.offset = extent_of(declaration).second;
    for (const DeclContext* scope = declaration.getLexicalDeclContext(); scope != nullptr;
         scope = scope->getLexicalParent()) {
      const auto* linkage = dyn_cast<LinkageSpecDecl>(scope);
      if (scope->isNamespace() || (linkage != nullptr && linkage->hasBraces())) cut.closing += "\n}";
    }
  } else {
    SourceLocation at = sources.getExpansionLoc(declaration.getLocation());
    while (at.isValid() && !sources.isWrittenInMainFile(at)) at = sources.getIncludeLoc(sources.getFileID(at));
    if (at.isValid()) cut.offset = source.text.find('\n', sources.getFileOffset(at));
  }
  // Half of a header would leave its guard defined.
  for (const auto [begin, end] : source.headers)
    if (begin < cut.offset && cut.offset < end) return {end, ""};
  return cut;
}

/// What stands in a header for the declaration, if not its own text.
std::optional<std::string> in_header(const Decl& declaration, llvm::StringRef text) {
  const auto [begin, end] = extent_of(declaration);
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    if (function->isInlined() || function->isTemplated() || !function->doesThisDeclarationHaveABody())
      return std::nullopt;
    if (function->getQualifier() || !function->isExternallyVisible() || function->isMain()) return "";
    const SourceManager& sources = declaration.getASTContext().getSourceManager();
    return text.slice(begin, sources.getFileOffset(sources.getExpansionLoc(function->getBody()->getBeginLoc())))
               .rtrim()
               .str() +
           ";";
  }
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (variable == nullptr || variable->isInline() || variable->isTemplated() ||
      !variable->isThisDeclarationADefinition())
    return std::nullopt;
  const bool is_own_constant =
      !variable->isExternallyVisible() && variable->getType().isConstant(variable->getASTContext());
  return is_own_constant ? std::nullopt : std::optional<std::string>("");
}

class LibraryUses : public RecursiveASTVisitor<LibraryUses> {
 public:
  static bool shouldVisitTemplateInstantiations() { return true; }

  // Each of these ends the search on finding one.
  static bool VisitExpr(const Expr* expression) { return !is_library_class(expression->getType()); }
  static bool VisitValueDecl(const ValueDecl* declaration) { return !is_library_class(declaration->getType()); }

 private:
  static bool is_library_class(QualType type) {
    if (type.isNull()) return false;
    if (!type->getPointeeType().isNull()) return is_library_class(type->getPointeeType());
    const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    return record != nullptr && !is_in_text(*record) && !frontend::is_in_ebb(record);
  }
};

}  // namespace

void for_each_declaration(ASTContext& context, llvm::function_ref<void(const Decl&)> visit) {
  visit_scope(*context.getTranslationUnitDecl(), visit);
}

std::pair<std::size_t, std::size_t> extent_of(const Decl& declaration) {
  const ASTContext& context = declaration.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  const llvm::StringRef text = sources.getBufferData(sources.getMainFileID());
  const CharSourceRange range =
      Lexer::getAsCharRange(sources.getExpansionRange(declaration.getSourceRange()), sources, context.getLangOpts());
  std::size_t begin = sources.getFileOffset(range.getBegin());
  while (text.take_front(begin).rtrim().ends_with("]]")) begin = text.take_front(begin).rfind("[[");
  const std::size_t end = sources.getFileOffset(range.getEnd());
  return {begin, text.substr(end).ltrim().starts_with(";") ? text.find(';', end) + 1 : end};
}

std::string include_standard(llvm::ArrayRef<const TagDecl*> types) {
  std::set<std::string> headers{"<cstddef>", "<cstdint>", "<tuple>", "<utility>"};
  for (const TagDecl* type : types) {
    // Those that only default arguments name come with the class that has them.
    if (!type->isInStdNamespace() || llvm::is_contained({"allocator", "less", "char_traits"}, type->getName()))
      continue;
    const auto symbol = tooling::stdlib::Symbol::named("std::", type->getName());
    if (symbol && symbol->header()) headers.insert(symbol->header()->name().str());
  }
  std::string text;
  for (const std::string& header : headers) text += "#include " + header + "\n";
  return text;
}

llvm::Expected<std::string> define_types(ASTContext& context, const Flattened& source,
                                         llvm::ArrayRef<const TagDecl*> types, bool whole) {
  Cut cut;
  for (const TagDecl* type : types) {
    if (is_standard(*type)) continue;
    if (!type->isExternallyVisible())
      return failure("no header can name '" + type->getNameAsString() + "'; move it out of the unnamed namespace");
    Cut own = whole ? Cut{source.text.size(), ""} : cut_after(outermost(*type), source);
    if (own.offset > cut.offset) cut = std::move(own);
  }
  std::string text;
  std::size_t done = 0;
  for_each_declaration(context, [&](const Decl& declaration) {
    const auto [begin, end] = extent_of(declaration);
    const std::optional<std::string> replacement =
        end <= cut.offset ? in_header(declaration, source.text) : std::nullopt;
    if (!replacement) return;
    // Variables that are declared together begin together.
    text += llvm::StringRef(source.text).slice(done, begin).str() + *replacement;
    done = end;
  });
  return text + llvm::StringRef(source.text).slice(done, cut.offset).str() + cut.closing;
}

bool uses_library_classes(ASTContext& context) {
  bool found = false;
  for_each_declaration(context, [&](const Decl& declaration) {
    const auto* function = dyn_cast<FunctionDecl>(&declaration);
    if (function == nullptr || !function->isMain())
      found = found || !LibraryUses().TraverseDecl(const_cast<Decl*>(&declaration));
  });
  return found;
}

}  // namespace ebb::cli
