#include "cli/translate.h"

#include <filesystem>

#include "clang/Format/Format.h"
#include "clang/Frontend/Utils.h"
#include "cli/assumptions.h"
#include "cli/branches.h"
#include "cli/files.h"
#include "ebb/version.h"
#include "frontend/cuda.h"
#include "frontend/local_names.h"

namespace ebb::cli {
namespace {

using namespace clang;
namespace fs = std::filesystem;

// Formatting takes time that grows faster than the text, which is indented as it is.
constexpr std::size_t kLargestFormatted = 200000;

// A header that is found beside the source must still be found from the generated file.
class IncludeRewriter : public PPCallbacks {
 public:
  IncludeRewriter(CompilerInstance& compiler, fs::path from, fs::path to, tooling::Replacements& edits)
      : compiler_(compiler), from_(std::move(from)), to_(std::move(to)), edits_(edits) {}

  void InclusionDirective(SourceLocation /*hash*/, const Token& /*directive*/, llvm::StringRef name, bool is_angled,
                          CharSourceRange range, OptionalFileEntryRef /*file*/, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    if (!is_angled) rewrite(compiler_.getSourceManager().getExpansionRange(range), name);
  }

  void HasInclude(SourceLocation at, llvm::StringRef name, bool is_angled, OptionalFileEntryRef /*file*/,
                  SrcMgr::CharacteristicKind /*kind*/) override {
    if (!is_angled && at.isFileID()) rewrite(CharSourceRange::getTokenRange(at), name);
  }

 private:
  void rewrite(CharSourceRange range, llvm::StringRef name) {
    const SourceManager& sources = compiler_.getSourceManager();
    const fs::path beside = from_ / name.str();
    if (!sources.isWrittenInMainFile(range.getBegin()) || !fs::exists(beside)) return;
    const std::string relative = (fs::relative(beside.parent_path(), to_) / beside.filename()).string();
    const bool is_quotable = relative.find_first_of("\"\n") == std::string::npos;
    if (!is_quotable && beside.string().find_first_of(">\n") != std::string::npos) {
      DiagnosticsEngine& diagnostics = compiler_.getDiagnostics();
      const unsigned id = diagnostics.getCustomDiagID(
          DiagnosticsEngine::Error, "no #include can name %0; choose an output folder beside the source");
      diagnostics.Report(range.getBegin(), id) << relative;
      return;
    }
    const std::string spelling = is_quotable ? "\"" + relative + "\"" : "<" + beside.string() + ">";
    llvm::cantFail(edits_.add({sources, range, spelling, compiler_.getLangOpts()}));
  }

  CompilerInstance& compiler_;
  fs::path from_;
  fs::path to_;
  tooling::Replacements& edits_;
};

struct AllDependencies : DependencyCollector {
  bool needSystemDependencies() override { return true; }
};

class Action : public ASTFrontendAction {
 public:
  Action(const Source& source, const std::string& folder, const Options& options, const driver::Join& join,
         Translation& result)
      : source_(source), folder_(folder), options_(options), join_(join), result_(result) {}

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, llvm::StringRef /*file*/) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    if (!folder_.empty())
      preprocessor.addPPCallbacks(
          std::make_unique<IncludeRewriter>(compiler, fs::path(source_.path).parent_path(), folder_, edits_));
    own_ = std::make_unique<OwnFiles>(preprocessor);
    auto assumptions = std::make_unique<Assumptions>(preprocessor, *own_);
    assumptions_ = assumptions.get();
    preprocessor.addPPCallbacks(std::move(assumptions));
    auto branches = std::make_unique<Branches>(preprocessor, *own_);
    branches_ = branches.get();
    preprocessor.addPPCallbacks(std::move(branches));
    dependencies_.attachToPreprocessor(preprocessor);
    return driver::make_consumer(compiler, options_,
                                 {.receive = [this](const std::string& part) { result_.derivatives += part; },
                                  .depend_on = [this](const FunctionDecl& function) { branches_->depend_on(function); },
                                  .insert = [this](unsigned offset, const std::string& text) { insert(offset, text); }},
                                 join_);
  }

  void insert(unsigned offset, const std::string& text) {
    const SourceManager& sources = getCompilerInstance().getSourceManager();
    llvm::cantFail(edits_.add({sources, sources.getComposedLoc(sources.getMainFileID(), offset), 0, text}));
  }

  void EndSourceFileAction() override {
    const CompilerInstance& compiler = getCompilerInstance();
    if (compiler.getDiagnostics().hasErrorOccurred()) return;
    const SourceManager& sources = compiler.getSourceManager();
    const frontend::LocalNames locals = frontend::export_local_names(compiler.getASTContext(), result_.derivatives);
    for (const auto& [offset, inserted] : locals.insertions) insert(offset, inserted);
    const std::string edited =
        llvm::cantFail(tooling::applyAllReplacements(sources.getBufferData(sources.getMainFileID()), edits_));
    result_.source = without_byte_order_mark(edited);
    result_.names_locals = !locals.insertions.empty();
    result_.macro_definitions = assumptions_->define_macros();
    for (const std::string& file : dependencies_.getDependencies()) {
      const fs::path path = fs::absolute(fs::path(source_.command.Directory) / file);
      // Build tools would drop a ".." without regard to links.
      result_.dependencies.push_back((fs::weakly_canonical(path.parent_path()) / path.filename()).string());
    }
    result_.is_c = !compiler.getLangOpts().CPlusPlus;
    if (result_.is_c) result_.layout_checks = branches_->check(/*on_device=*/false);
    if (result_.is_c || result_.derivatives.empty()) return;
    result_.derivatives = formatted(locals.definitions + result_.derivatives);
    result_.flag_definitions = driver::define_flags(compiler.getLangOpts());
    result_.macro_checks = assumptions_->check_macros();
    result_.layout_checks =
        assumptions_->check_layouts() + branches_->check(frontend::has_device_answers(result_.derivatives));
    result_.library_checks = assumptions_->check_library();
    result_.release_checks = assumptions_->check_release();
    result_.header_checks = own_->check_dates();
  }

  const Source& source_;
  const std::string& folder_;
  const Options& options_;
  const driver::Join& join_;
  Translation& result_;
  tooling::Replacements edits_;
  AllDependencies dependencies_;
  std::unique_ptr<OwnFiles> own_;
  const Assumptions* assumptions_ = nullptr;
  Branches* branches_ = nullptr;
};

}  // namespace

llvm::Expected<Translation> translate(const Source& source, const std::string& folder, const Options& options,
                                      const driver::Join& join) {
  Translation result;
  if (llvm::Error error =
          run_clang(source, [&] { return std::make_unique<Action>(source, folder, options, join, result); }))
    return error;
  return result;
}

std::string check_version() {
  return llvm::formatv(R"(#if EBB_VERSION != {0}
#error "this file was written by another version of Ebb; regenerate it"
#endif
)",
                       EBB_VERSION);
}

std::string formatted(const std::string& text) {
  if (text.size() > kLargestFormatted) return text;
  format::FormatStyle style = format::getGoogleStyle(format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 120;
  style.DerivePointerAlignment = false;
  style.ReflowComments = {};  // Never.
  return llvm::cantFail(
      tooling::applyAllReplacements(text, format::reformat(style, text, {tooling::Range(0, text.size())})));
}

}  // namespace ebb::cli
