#include "cli/assumptions.h"

#include "clang/Basic/TargetInfo.h"
#include "cli/branches.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::cli {
namespace {

using namespace clang;

std::string complaint(llvm::StringRef what) {
  return ("\"ebb: " + what + " is not as it was; regenerate this file with the flags that compile it\"").str();
}

std::string require_defined(llvm::StringRef name, bool is_defined) {
  return llvm::formatv("#{0} {1}\n#error {2}\n#endif\n", is_defined ? "ifndef" : "ifdef", name, complaint(name));
}

// Only numbers, punctuation and words that are not macros are sure to be turned into the same text by every compiler.
std::string require_macro(const Preprocessor& preprocessor, llvm::StringRef name, const MacroInfo* macro) {
  std::string text = require_defined(name, macro != nullptr);
  if (macro == nullptr || macro->isFunctionLike()) return text;
  std::string value;
  for (const Token& token : macro->tokens()) {
    const IdentifierInfo* word = token.getIdentifierInfo();
    if (word != nullptr ? word->hadMacroDefinition() : token.isLiteral() && token.isNot(tok::numeric_constant))
      return text;
    value += (token.hasLeadingSpace() && !value.empty() ? " " : "") + preprocessor.getSpelling(token);
  }
  text += llvm::formatv("static_assert(__builtin_strcmp(EBB_TEXT_OF({0}), \"{1}\") == 0, {2});\n", name, value,
                        complaint(name));
  return text;
}

}  // namespace

void Assumptions::note(Location at, const IdentifierInfo& name) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  // Reserved names tell compilers apart, and Ebb's own tell its drivers apart.
  if (name.getName().starts_with("_") || name.getName().starts_with("EBB_") || sources.isInSystemHeader(at)) return;
  if (name.isStr("ebb") || name.isStr("differentiable")) return;  // How <ebb/attributes.h> looks for the plugin.
  const MacroInfo* macro = preprocessor_.getMacroInfo(&name);
  if (macro != nullptr ? sources.isWrittenInCommandLineFile(macro->getDefinitionLoc()) : !name.hadMacroDefinition())
    consulted_.try_emplace(name.getName(), macro);
}

void Assumptions::Ifdef(Location at, const Token& name, const MacroDefinition& /*macro*/) {
  note(at, *name.getIdentifierInfo());
}

void Assumptions::Ifndef(Location at, const Token& name, const MacroDefinition& macro) { Ifdef(at, name, macro); }

void Assumptions::MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                               const MacroArgs* /*arguments*/) {
  Ifdef(name.getLocation(), name, macro);
}

// A name that is not defined reaches no callback of its own, so the directive is read again.
void Assumptions::If(Location at, SourceRange /*condition*/, ConditionValueKind value) {
  if (value == CVK_NotEvaluated || preprocessor_.getSourceManager().isInSystemHeader(at)) return;
  for (const Token& token : read_directive(preprocessor_, at))
    if (token.is(tok::identifier) && !token.getIdentifierInfo()->isStr("defined")) note(at, *token.getIdentifierInfo());
}

void Assumptions::Elif(Location at, SourceRange condition, ConditionValueKind value, Location /*first*/) {
  If(at, condition, value);
}

std::string Assumptions::check_macros() const {
  std::string text;
  for (const auto& [name, macro] : consulted_) {
    const MacroInfo* last = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    // A header that -include names is read before these checks.
    const bool is_settled = last != nullptr && last != macro && is_before_source(last->getDefinitionLoc());
    if (last == nullptr || !(last->isUsedForHeaderGuard() || is_settled))
      text += require_macro(preprocessor_, name, macro);
  }
  return text;
}

bool Assumptions::is_before_source(Location at) const {
  const SourceManager& sources = preprocessor_.getSourceManager();
  return sources.isBeforeInTranslationUnit(at, sources.getLocForStartOfFile(sources.getMainFileID()));
}

std::string Assumptions::define_macros() const {
  std::string text;
  for (const auto& [name, macro] : consulted_) {
    if (macro == nullptr) continue;
    const auto range = CharSourceRange::getTokenRange(macro->getDefinitionLoc(), macro->getDefinitionEndLoc());
    text += "#define " +
            Lexer::getSourceText(range, preprocessor_.getSourceManager(), preprocessor_.getLangOpts()).str() + "\n";
  }
  return text;
}

std::string Assumptions::check_layouts() const {
  const LangOptions& language = preprocessor_.getLangOpts();
  const TargetInfo& target = preprocessor_.getTargetInfo();
  return llvm::formatv("static_assert(ebb::detail::lays_out({0}, {1}, {2}, {3}), {4});\n",
                       target.getLongDoubleWidth() / 8, static_cast<bool>(language.CharIsSigned),
                       static_cast<bool>(language.ShortEnums), language.PackStruct != 0 && language.PackStruct < 8,
                       complaint("the layout of types"));
}

std::string Assumptions::check_library() const {
  return require_as_now({"_GLIBCXX_DEBUG", "_GLIBCXX_USE_CXX11_ABI", "_LIBCPP_ABI_VERSION"});
}

std::string Assumptions::check_release() const { return require_as_now({"_GLIBCXX_RELEASE", "_LIBCPP_VERSION"}); }

std::string Assumptions::require_as_now(llvm::ArrayRef<llvm::StringRef> names) const {
  std::string text;
  for (const llvm::StringRef name : names)
    text += require_macro(preprocessor_, name, preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name)));
  return text;
}

}  // namespace ebb::cli
