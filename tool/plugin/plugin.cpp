// The Clang plugin: derivatives are generated and compiled within the user's own compiler run.
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "frontend/consumer.h"
#include "switches.h"

namespace ebb {
namespace {

void reject(clang::DiagnosticsEngine& diagnostics, llvm::StringRef argument) {
  std::string known;
  for (const Switch& entry : kSwitches) known += llvm::formatv("{0}'{1}'", known.empty() ? "" : ", ", entry.name);
  diagnostics.Report(
      diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "unknown option '%0' for Ebb; there are %1"))
      << argument << known;
}

class Action : public clang::PluginASTAction {
 public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return frontend::make_consumer(compiler, options_);
  }

  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
    for (const std::string& argument : arguments) {
      const auto* found = llvm::find_if(kSwitches, [&](const Switch& entry) { return entry.name == argument; });
      if (found != kSwitches.end())
        options_.*found->option = found->value;
      else
        reject(compiler.getDiagnostics(), argument);
    }
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

 private:
  Options options_;
};

const clang::FrontendPluginRegistry::Add<Action> kRegistration("ebb", "Automatic differentiation");

}  // namespace
}  // namespace ebb
