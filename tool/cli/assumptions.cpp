#include "cli/assumptions.h"

#include "clang/Basic/TargetInfo.h"
#include "cli/branches.h"
#include "llvm/ADT/StringExtras.h"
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

// The compiler expands the macro as it is and as it was, so the two agree whatever other macros they name.
constexpr const char* kSameText = R"(namespace ebb::detail {{ constexpr const char* kTextOf{0} = EBB_TEXT_OF({0}{1}); }
#pragma push_macro("{0}")
#undef {0}
#define {2}
static_assert(__builtin_strcmp(::ebb::detail::kTextOf{0}, EBB_TEXT_OF({0}{1})) == 0, {3});
#pragma pop_macro("{0}")
)";

std::string require_macro(const Preprocessor& preprocessor, llvm::StringRef name, const MacroInfo* macro) {
  std::string defined = require_defined(name, macro != nullptr);
  if (macro == nullptr) return defined;
  const auto count = [&](tok::TokenKind kind) {
    return llvm::count_if(macro->tokens(), [&](const Token& token) { return token.is(kind); });
  };
  if (count(tok::l_paren) != count(tok::r_paren)) return defined;
  std::vector<std::string> arguments;
  for (const unsigned i : llvm::seq(macro->getNumParams())) arguments.push_back("ebb_" + std::to_string(i));
  const std::string call = macro->isFunctionLike() ? "(" + llvm::join(arguments, ", ") + ")" : "";
  return defined + llvm::formatv(kSameText, name, call, definition_of(preprocessor, *macro), complaint(name)).str();
}

}  // namespace

bool Assumptions::is_in_system(Location at) const {
  return preprocessor_.getSourceManager().isInSystemHeader(at) && !own_.contains(at);
}

void Assumptions::note(Location at, const IdentifierInfo& name) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const MacroInfo* macro = preprocessor_.getMacroInfo(&name);
  // Reserved names tell compilers apart, and Ebb's own tell its drivers apart.
  const bool is_reserved = name.getName().starts_with(macro != nullptr ? "__" : "_");
  if (is_reserved || name.getName().starts_with("EBB_") || is_in_system(at)) return;
  if (name.isStr("ebb") || name.isStr("differentiable")) return;  // How <ebb/attributes.h> looks for the plugin.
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
  if (value == CVK_NotEvaluated || is_in_system(at)) return;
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
  for (const MacroInfo* macro : llvm::make_second_range(consulted_))
    if (macro != nullptr) text += ("#define " + definition_of(preprocessor_, *macro) + "\n").str();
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

// A source of a whole program may have included nothing of the library itself.
std::string Assumptions::check_library() const {
  return "#include <cstddef>\n" + require_as_now({"_GLIBCXX_DEBUG", "_GLIBCXX_USE_CXX11_ABI", "_LIBCPP_ABI_VERSION"});
}

std::string Assumptions::check_release() const { return require_as_now({"_GLIBCXX_RELEASE", "_LIBCPP_VERSION"}); }

std::string Assumptions::require_as_now(llvm::ArrayRef<llvm::StringRef> names) const {
  std::string text;
  for (const llvm::StringRef name : names)
    text += require_macro(preprocessor_, name, preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name)));
  return text;
}

}  // namespace ebb::cli
