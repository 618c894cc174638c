#include "cli/slice.h"

#include "frontend/directive_code.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ebb::cli {
namespace {

using namespace clang;

std::string joined_lines(llvm::StringRef text) { return llvm::join(llvm::split(text, "\\\n"), " "); }

// Whether the line only advises the compiler, directly or as a macro.
bool is_advice(llvm::StringRef line) {
  static const llvm::Regex advice(
      R"(^(# *(if|el|endif|pragma|include|error|warning)|//|(# *define +[[:alnum:]_]+(\([^)]*\))? *)?)"
      R"(((static|(__|__force)?inline(__)?|constexpr|noexcept|__host__|__device__) *)*)"
      R"(($|//|(_Pragma|__attribute__|__declspec|__restrict|\[\[|__builtin_(assume|prefetch|unreachable))[^{]*$)))");
  return advice.match(line.trim());
}

}  // namespace

llvm::StringRef definition_of(const Preprocessor& preprocessor, const MacroInfo& macro) {
  return Lexer::getSourceText(CharSourceRange::getTokenRange(macro.getDefinitionLoc(), macro.getDefinitionEndLoc()),
                              preprocessor.getSourceManager(), preprocessor.getLangOpts());
}

Slice::Slice(const Preprocessor& preprocessor, const OwnFiles& own, llvm::ArrayRef<const FunctionDecl*> functions)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), own_(own) {
  if (!functions.empty()) index(*functions.front()->getTranslationUnitDecl());
  for (const FunctionDecl* function : functions) {
    if (!own_.contains(function->getLocation())) continue;
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    for (const NamedDecl* named : std::array<const NamedDecl*, 2>{function, method ? method->getParent() : nullptr})
      if (named != nullptr && named->getIdentifier() != nullptr) defined_.insert(named->getName());
    for (const FunctionDecl* declaration : function->redecls()) add(declaration->getSourceRange());
    add(function->getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer* initialiser : constructor->inits()) add(initialiser->getInit());
  }
}

// A function's body counts only if it has been lowered, or could have been run by the compiler.
void Slice::index(const DeclContext& scope) {
  for (const Decl* declaration : scope.decls()) {
    if (declaration->isImplicit() || !own_.contains(declaration->getLocation())) continue;
    const SourceRange range = declaration->getSourceRange();
    if (const auto* pattern = dyn_cast<TemplateDecl>(declaration); pattern && pattern->getTemplatedDecl() != nullptr)
      declaration = pattern->getTemplatedDecl();
    if (isa<NamespaceDecl, LinkageSpecDecl, TagDecl>(declaration)) {
      index(*cast<DeclContext>(declaration));
      continue;
    }
    const auto* named = dyn_cast<NamedDecl>(declaration);
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (named != nullptr && named->getIdentifier() != nullptr && (function == nullptr || function->isConstexpr()))
      declarations_[named->getName()].push_back(range);
  }
}

void Slice::add(SourceRange range) {
  range = sources_.getExpansionRange(range).getAsRange();
  if (!own_.contains(range.getBegin())) return;
  used_.push_back(range);
  const auto [file, offset] = sources_.getDecomposedLoc(range.getBegin());
  for (SourceLocation at = sources_.getIncludeLoc(file); at.isValid() && includes_.insert(at).second;)
    at = sources_.getIncludeLoc(sources_.getFileID(at));

  const llvm::StringRef buffer = sources_.getBufferData(file);
  Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), buffer.begin(), buffer.begin() + offset,
              buffer.end());
  static const llvm::Regex parallel("^# *pragma +omp +parallel");
  bool is_directive = false;
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && token.getLocation() <= range.getEnd();
       lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) is_directive = token.is(tok::hash);
    if (token.is(tok::hash))
      has_parallel_region_ |=
          parallel.match(buffer.substr(sources_.getFileOffset(token.getLocation())).split('\n').first);
    if (!is_directive && token.is(tok::raw_identifier)) add_name(token.getRawIdentifier());
  }
}

// For the locals of an enclosing function, and for names that macros paste together.
void Slice::add(const Stmt* statement) {
  if (statement == nullptr) return;
  for (const SourceLocation at : {statement->getBeginLoc(), statement->getEndLoc()})
    if (at.isMacroID()) add(SourceRange(sources_.getSpellingLoc(at)));
  const auto* reference = dyn_cast<DeclRefExpr>(statement);
  const ValueDecl* named = reference != nullptr ? reference->getDecl() : nullptr;
  if (isa_and_present<VarDecl, EnumConstantDecl>(named) && variables_.insert(named).second) {
    add(named->getSourceRange());
    if (const auto* variable = dyn_cast<VarDecl>(named)) add(variable->getAnyInitializer());
  }
  for (const Stmt* child : frontend::children_of(*statement)) add(child);
}

void Slice::add_name(llvm::StringRef name) {
  if (!names_.insert(name).second) return;
  for (const SourceRange range : declarations_.lookup(name)) add(range);
  const IdentifierInfo* word = preprocessor_.getIdentifierInfo(name);
  for (const MacroDirective* directive = preprocessor_.getLocalMacroDirectiveHistory(word); directive != nullptr;
       directive = directive->getPrevious())
    if (const auto* definition = dyn_cast<DefMacroDirective>(directive)) add_macro(*word, *definition->getInfo());
}

void Slice::add_macro(const IdentifierInfo& name, const MacroInfo& macro) {
  const SourceLocation at = macro.getDefinitionLoc();
  if (at.isInvalid()) return;
  if (sources_.isWrittenInBuiltinFile(at)) return predefined_.push_back(&name);
  if (!own_.contains(at) && !sources_.isWrittenInCommandLineFile(at)) return;
  if (is_advice("#define " + joined_lines(definition_of(preprocessor_, macro)))) return;
  add(SourceRange(at));
  for (const Token& token : macro.tokens())
    if (const IdentifierInfo* word = token.getIdentifierInfo()) add_name(word->getName());
}

// Whether any branch defines a macro that is used, or declares an overload or a specialisation of what is.
bool Slice::redefines(llvm::StringRef text) const {
  static const llvm::Regex macro("^[ \t]*# *(define|undef) +([[:alnum:]_]+)");
  static const llvm::Regex declaration("([[:alnum:]_]+|>)[ &]+([[:alnum:]_]+) *[(<]");
  llvm::SmallVector<llvm::StringRef, 3> found;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (macro.match(line, &found)) {
      if (tested_.contains(found[2]) || (names_.contains(found[2]) && !is_advice(line))) return true;
      continue;
    }
    for (line = line.split("//").first; declaration.match(line, &found);
         line = line.substr(found[0].end() - line.begin()))
      if (defined_.contains(found[2]) && !llvm::is_contained({"return", "else", "const", "new"}, found[1])) return true;
  }
  return false;
}

bool Slice::depends_on(SourceRange conditional) const {
  const auto overlaps = [&](SourceRange used) {
    return sources_.isWrittenInSameFile(used.getBegin(), conditional.getBegin()) &&
           used.getBegin() < conditional.getEnd() && conditional.getBegin() < used.getEnd();
  };
  const std::string whole = joined_lines(
      Lexer::getSourceText(CharSourceRange::getTokenRange(conditional), sources_, preprocessor_.getLangOpts()));
  const llvm::StringRef text = llvm::StringRef(whole).split('\n').second.rsplit('\n').first;
  return llvm::any_of(includes_, overlaps) ||
         (llvm::any_of(used_, overlaps) && !llvm::all_of(llvm::split(text, '\n'), is_advice)) || redefines(text);
}

}  // namespace ebb::cli
