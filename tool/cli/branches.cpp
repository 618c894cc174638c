#include "cli/branches.h"

#include "frontend/source_lines.h"
#include "llvm/Support/Regex.h"

namespace ebb::cli {
namespace {

using namespace clang;

// Whether the text holds only advice to the compiler, directly or as macros.
bool is_advice(llvm::StringRef text) {
  static const llvm::Regex advice(
      R"(^(# *(if|el|endif|pragma|include|error|warning)|//|)"
      R"((# *define +[[:alnum:]_]+(\([^)]*\))? *)?($|_Pragma|__attribute__|__restrict|\[\[|__builtin_(assume|prefetch))))");
  return llvm::all_of(llvm::split(text, '\n'), [](llvm::StringRef line) { return advice.match(line.trim()); });
}

}  // namespace

std::vector<Token> read_directive(const Preprocessor& preprocessor, SourceLocation name) {
  const SourceManager& sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(name);
  const llvm::StringRef buffer = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), buffer.begin(), buffer.begin() + offset,
              buffer.end());
  std::vector<Token> tokens;
  Token token;
  lexer.LexFromRawLexer(token);
  for (lexer.LexFromRawLexer(token); !token.isAtStartOfLine() && token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.is(tok::raw_identifier)) preprocessor.LookUpIdentifierInfo(token);
    tokens.push_back(token);
  }
  return tokens;
}

bool Branches::is_own(Location at) const {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(at));
  return sources.isWrittenInMainFile(at) || (file && quoted_.contains(*file));
}

void Branches::InclusionDirective(Location hash, const Token& /*directive*/, llvm::StringRef /*name*/, bool is_angled,
                                  CharSourceRange /*range*/, OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                                  llvm::StringRef /*relative_path*/, const Module* /*module*/, bool /*imported*/,
                                  SrcMgr::CharacteristicKind kind) {
  if (!is_angled && file && !SrcMgr::isSystem(kind) && is_own(hash)) quoted_.insert(*file);
}

void Branches::Ifdef(Location at, const Token& /*name*/, const MacroDefinition& macro) {
  note(at, {at, "defined", static_cast<bool>(macro), {}});
}

void Branches::Ifndef(Location at, const Token& name, const MacroDefinition& macro) { Ifdef(at, name, macro); }

void Branches::If(Location at, SourceRange condition, ConditionValueKind value) { Elif(at, condition, value, at); }

void Branches::Elif(Location at, SourceRange /*condition*/, ConditionValueKind value, Location first) {
  if (value != CVK_NotEvaluated) note(first, {at, {}, value == CVK_True, {}});
}

void Branches::Endif(Location at, Location first) {
  if (auto* found = conditionals_.find(first); found != conditionals_.end()) found->second.range = {first, at};
}

void Branches::note(Location first, Test test) {
  if (!is_own(test.at)) return;
  const bool is_bare = !test.condition.empty();
  for (const Token& token : read_directive(preprocessor_, test.at)) {
    const IdentifierInfo* name = token.getIdentifierInfo();
    // A quoted path would mean another file there, and nvcc compiles the file once for each side.
    if (token.is(tok::string_literal) || (name != nullptr && name->isStr("__CUDA_ARCH__"))) return;
    if (name != nullptr) test.names.emplace_back(name, preprocessor_.getMacroInfo(name));
    test.condition += (token.hasLeadingSpace() ? " " : "") + preprocessor_.getSpelling(token);
    if (is_bare) break;
  }
  conditionals_[first].tests.push_back(std::move(test));
}

void Branches::depend_on(const FunctionDecl& function) {
  const SourceRange range = preprocessor_.getSourceManager().getExpansionRange(function.getSourceRange()).getAsRange();
  if (range.isInvalid() || !is_own(range.getBegin())) return;
  used_.push_back(range);
  depend_on(function.getBody());
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer* initialiser : constructor->inits()) depend_on(initialiser->getInit());
}

// On the macros and the variables that it names.
void Branches::depend_on(const Stmt* statement) {
  if (statement == nullptr) return;
  const SourceManager& sources = preprocessor_.getSourceManager();
  for (const Location at : {statement->getBeginLoc(), statement->getEndLoc()})
    if (at.isMacroID()) used_.emplace_back(sources.getSpellingLoc(at));
  const auto* reference = dyn_cast<DeclRefExpr>(statement);
  const ValueDecl* named = reference != nullptr ? reference->getDecl() : nullptr;
  if (isa_and_present<VarDecl, EnumConstantDecl>(named) && variables_.insert(named).second) {
    used_.push_back(sources.getExpansionRange(named->getSourceRange()).getAsRange());
    if (const auto* variable = dyn_cast<VarDecl>(named)) depend_on(variable->getAnyInitializer());
  }
  for (const Stmt* child : statement->children()) depend_on(child);
}

bool Branches::matters(SourceRange conditional) const {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const auto overlaps = [&](SourceRange used) {
    return used.isValid() && sources.isWrittenInSameFile(used.getBegin(), conditional.getBegin()) &&
           used.getBegin() < conditional.getEnd() && conditional.getBegin() < used.getEnd();
  };
  const llvm::StringRef text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(conditional), sources, preprocessor_.getLangOpts());
  return llvm::any_of(used_, overlaps) && !is_advice(text.split('\n').second);
}

std::string Branches::check() const {
  const auto is_as_it_was = [&](const auto& name) { return preprocessor_.getMacroInfo(name.first) == name.second; };
  std::string text;
  for (const auto& [range, tests] : llvm::make_second_range(conditionals_)) {
    for (const Test& test : tests) {
      if (!llvm::all_of(test.names, is_as_it_was) || !matters(range)) continue;
      const PresumedLoc place = preprocessor_.getSourceManager().getPresumedLoc(test.at);
      std::string file = frontend::as_comment(llvm::sys::path::filename(place.getFilename()));
      llvm::erase(file, '"');
      text += llvm::formatv(
          "#if {0}({1})\n#error \"ebb: {2}:{3}: this compiler takes another branch than the one that was "
          "differentiated; regenerate this file with the flags that compile it, or write one branch for all compilers, "
          "or move both into a function that has a rule\"\n#endif\n",
          test.value ? "!" : "", llvm::StringRef(test.condition).ltrim(), file, place.getLine());
    }
  }
  return text;
}

}  // namespace ebb::cli
