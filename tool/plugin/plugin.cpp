// The Clang plugin: derivatives are generated and compiled within the user's own compiler run.
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "frontend/consumer.h"

namespace ebb {
namespace {

class Action : public clang::PluginASTAction {
 public:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return frontend::make_consumer(compiler, options_);
  }

  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
    clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    for (const std::string& argument : arguments) {
      if (argument == "no-optimise")
        options_.optimise = false;
      else if (argument == "exact-order")
        options_.exact_order = true;
      else if (argument == "explain")
        options_.explain = true;
      else if (argument == "print-ir")
        options_.print_ir = true;
      else
        diagnostics.Report(diagnostics.getCustomDiagID(
            clang::DiagnosticsEngine::Error,
            "unknown option '%0' for Ebb; there are 'exact-order', 'explain', 'no-optimise' and 'print-ir'"))
            << argument;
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
