// The Clang plugin: derivatives are generated and compiled within the user's own compiler run.
#include <filesystem>

#include "clang/Frontend/FrontendPluginRegistry.h"
#include "driver/consumer.h"
#include "llvm/Support/Path.h"
#include "switches.h"

namespace ebb {
namespace {

using clang::DiagnosticsEngine;

void reject(DiagnosticsEngine& diagnostics, llvm::StringRef argument) {
  std::string known;
  for (const Switch& entry : kSwitches) known += llvm::formatv("'{0}', ", entry.name);
  diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                                 "unknown option '%0' for Ebb; there are %1'keep' and 'print-code'"))
      << argument << known;
}

// It is written after each part, so that it is there even if that part fails to compile.
void keep(const std::string& text, const std::string& path, DiagnosticsEngine& diagnostics) {
  llvm::Error error = llvm::errorCodeToError(llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)));
  const auto write = [&](llvm::raw_ostream& out) {
    out << text;
    return llvm::Error::success();
  };
  if (!error) error = llvm::writeToOutput(path, write);
  if (error)
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "cannot write '%0': %1"))
        << path << llvm::toString(std::move(error));
}

class Action : public clang::PluginASTAction {
 public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + driver::define_flags(compiler.getLangOpts()));
    const std::string path = kept_path(file, compiler.getFrontendOpts().OutputFile);
    auto receive = [&compiler, path, prints = prints_code_, text = std::string()](const std::string& part) mutable {
      if (prints) llvm::errs() << part;
      if (!path.empty()) keep(text += part, path, compiler.getDiagnostics());
    };
    return driver::make_consumer(compiler, options_, {receive, path});
  }

  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
    for (llvm::StringRef argument : arguments) {
      const auto* found =
          llvm::find_if(kSwitches, [&](const Switch& entry) { return argument == llvm::StringRef(entry.name); });
      if (found != kSwitches.end())
        options_.*found->option = found->value;
      else if (argument == "print-code")
        prints_code_ = true;
      else if (argument.split('=').first == "keep")
        kept_in_ = argument.split('=').second;
      else
        reject(compiler.getDiagnostics(), argument);
    }
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

 private:
  std::string kept_path(llvm::StringRef source, llvm::StringRef object) const {
    if (!kept_in_) return {};
    const bool is_beside_object = kept_in_->empty() && llvm::sys::path::extension(object) == ".o";
    llvm::SmallString<256> path(is_beside_object ? object : *kept_in_);
    if (!is_beside_object) llvm::sys::path::append(path, llvm::sys::path::filename(source));
    llvm::sys::path::replace_extension(path, "ebb.inc");
    return std::filesystem::absolute(path.c_str()).lexically_normal().string();
  }

  Options options_;
  bool prints_code_ = false;
  /// The folder for the generated code, if that is kept. Where it is empty, the object's.
  std::optional<std::string> kept_in_;
};

const clang::FrontendPluginRegistry::Add<Action> kRegistration("ebb", "Automatic differentiation");

}  // namespace
}  // namespace ebb
