#include "cli/branches.h"

#include "driver/source_lines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace ebb::cli {
namespace {

using namespace clang;

constexpr llvm::StringLiteral kOtherCompiler =
    "this compiler takes another branch than the one that was differentiated; regenerate this file with the flags that "
    "compile it, or write one branch for all compilers, or move both into a function that has a rule";
constexpr llvm::StringLiteral kOtherSide =
    "the device takes another branch than the one that was differentiated, which is the host's; write one branch for "
    "both, or move both into a function that has a rule";

std::string error_if(const llvm::Twine& condition, const llvm::Twine& message) {
  return ("#if " + condition + "\n#error \"ebb: " + message + "\"\n#endif\n").str();
}

// Compilers spell one number in different ways, so the preprocessor compares it.
std::string check_predefined(const Preprocessor& preprocessor, const IdentifierInfo& name) {
  const MacroInfo* macro = preprocessor.getMacroInfo(&name);
  if (macro == nullptr || macro->getNumTokens() != 1 || macro->tokens().front().isNot(tok::numeric_constant)) return {};
  const std::string value = preprocessor.getSpelling(macro->tokens().front());
  if (value.find_first_of(".e") != std::string::npos) return {};
  return error_if(name.getName() + " != " + value,
                  name.getName() + " was " + value + " where it was differentiated; pass it as a plain argument");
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

void Branches::Ifdef(Location at, const Token& name, const MacroDefinition& macro) {
  open_.emplace_back();
  Elifdef(at, name, macro);
}

void Branches::Ifndef(Location at, const Token& name, const MacroDefinition& macro) { Ifdef(at, name, macro); }

void Branches::If(Location at, SourceRange condition, ConditionValueKind value) {
  open_.emplace_back();
  Elif(at, condition, value, at);
}

void Branches::Elif(Location at, SourceRange /*condition*/, ConditionValueKind value, Location /*first*/) {
  if (value != CVK_NotEvaluated) note({at, {}, value == CVK_True, {}});
}

void Branches::Elifdef(Location at, const Token& /*name*/, const MacroDefinition& macro) {
  note({at, "defined", static_cast<bool>(macro), {}});
}

void Branches::Elifndef(Location at, const Token& name, const MacroDefinition& macro) { Elifdef(at, name, macro); }

void Branches::Endif(Location at, Location first) {
  if (open_.empty()) return;
  if (!open_.back().tests.empty()) closed_.push_back({{first, at}, std::move(open_.back().tests)});
  open_.pop_back();
}

void Branches::HasInclude(Location at, llvm::StringRef /*name*/, bool is_angled, OptionalFileEntryRef file,
                          SrcMgr::CharacteristicKind /*kind*/) {
  if (!is_angled && file) found_.insert(at);
}

void Branches::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                                FileID /*previous*/, Location /*at*/) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (reason != LexedFileChangeReason::EnterFile || !own_.contains(sources.getLocForStartOfFile(file))) return;
  static const llvm::Regex directive("^[ \t]*#[ \t]*undef[ \t]+([[:alnum:]_]+)");
  llvm::SmallVector<llvm::StringRef, 2> found;
  for (const llvm::StringRef line : llvm::split(sources.getBufferData(file), '\n'))
    if (line.contains("undef") && directive.match(line, &found)) undefined_.insert(found[1]);
}

void Branches::note(Test test) {
  if (open_.empty() || !own_.contains(test.at)) return;
  const bool is_bare = !test.condition.empty();
  for (const Token& token : read_directive(preprocessor_, test.at)) {
    std::string spelling = preprocessor_.getSpelling(token);
    // A quoted path would mean another file there.
    if (token.is(tok::string_literal) && llvm::StringRef(test.condition).rtrim("( ").ends_with("__has_include"))
      spelling = found_.contains(token.getLocation()) ? "<cstddef>" : "<ebb/absent>";
    if (const IdentifierInfo* name = token.getIdentifierInfo()) note_name(*name, test);
    test.condition += (token.hasLeadingSpace() ? " " : "") + spelling;
    if (is_bare) break;
  }
  open_.back().tests.push_back(std::move(test));
}

void Branches::note_name(const IdentifierInfo& name, Test& test) const {
  const MacroInfo* macro = preprocessor_.getMacroInfo(&name);
  if (name.isStr("defined") || !test.names.insert({&name, macro}).second || macro == nullptr) return;
  for (const Token& token : macro->tokens())
    if (const IdentifierInfo* word = token.getIdentifierInfo()) note_name(*word, test);
}

bool Branches::has_changed(const std::pair<const IdentifierInfo*, const MacroInfo*>& name) const {
  return preprocessor_.getMacroInfo(name.first) != name.second;
}

// A test is repeated after the source. Where one of its macros may have changed by then, the tests that chose that
// macro's earlier definition are needed too.
std::vector<const Branches::Test*> Branches::tests_behind(Slice& slice) const {
  std::vector<const Test*> found;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    found.clear();
    for (const auto& [range, tests] : closed_) {
      if (!slice.depends_on(range)) continue;
      for (const Test& test : tests) {
        found.push_back(&test);
        for (const auto& name : test.names)
          if (has_changed(name) || undefined_.contains(name.first->getName()))
            has_grown |= slice.add_tested(name.first->getName());
      }
    }
  }
  return found;
}

std::string Branches::check(const Test& test, llvm::StringRef complaint) const {
  if (llvm::all_of(test.names, [&](const auto& name) { return has_changed(name); })) return {};
  std::string before;
  std::string after;
  for (const auto& [name, macro] : test.names) {
    if (!has_changed({name, macro})) continue;
    before += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", name->getName());
    if (macro != nullptr) before += ("#define " + definition_of(preprocessor_, *macro) + "\n").str();
    after += llvm::formatv("#pragma pop_macro(\"{0}\")\n", name->getName());
  }
  const PresumedLoc place = preprocessor_.getSourceManager().getPresumedLoc(test.at);
  std::string file = driver::as_comment(llvm::sys::path::filename(place.getFilename()));
  llvm::erase(file, '"');
  return before +
         error_if((test.value ? "!(" : "(") + llvm::StringRef(test.condition).ltrim() + ")",
                  file + ":" + llvm::Twine(place.getLine()) + ": " + complaint) +
         after;
}

std::string Branches::check(llvm::ArrayRef<const FunctionDecl*> functions, llvm::StringRef complaint) const {
  Slice slice(preprocessor_, own_, functions);
  std::string text;
  for (const Test* test : tests_behind(slice)) text += check(*test, complaint);
  for (const IdentifierInfo* name : slice.predefined()) text += check_predefined(preprocessor_, *name);
  if (slice.has_parallel_region() && !preprocessor_.isMacroDefined("_OPENMP"))
    text +=
        error_if("defined _OPENMP", "a parallel loop was differentiated as serial; regenerate this file with -fopenmp");
  return text;
}

// nvcc compiles the file once for each side.
std::string Branches::check(bool on_device) const {
  std::string text = check(functions_, kOtherCompiler);
  if (!preprocessor_.getLangOpts().CUDA) return text;
  std::vector<const FunctionDecl*> shared;
  llvm::copy_if(functions_, std::back_inserter(shared),
                [&](const FunctionDecl* function) { return on_device && function->hasAttr<CUDADeviceAttr>(); });
  return "#ifndef __CUDA_ARCH__\n" + text + "#else\n" + check(shared, kOtherSide) + "#endif\n";
}

}  // namespace ebb::cli
