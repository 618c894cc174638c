#include "driver/consumer.h"

#include "driver/file.h"

namespace ebb::driver {
namespace {

using namespace clang;

class EndOfFile : public ExternalSemaSource {
 public:
  EndOfFile(CompilerInstance& compiler, Sema& sema, const Options& options, Listing listing, Join join)
      : compiler_(compiler), sema_(sema), options_(options), listing_(std::move(listing)), join_(std::move(join)) {}

  // Sema calls this once, at the end of the file: before its own instantiations and its checks for what is undefined or
  // unused, and never while building a precompiled header.
  void ReadPendingInstantiations(llvm::SmallVectorImpl<std::pair<ValueDecl*, SourceLocation>>& pending) override {
    if (std::exchange(has_run_, true) || sema_.Diags.hasUncompilableErrorOccurred()) return;
    if (!join_ && find_in_runtime(sema_.Context, "ScalarRule") == nullptr) return require_header();
    File file(compiler_, sema_, options_, listing_);
    if (!file.check()) return;
    join_ ? join_(file) : with_deep_stack([&] { generate_alone(file); });
    // Sema dropped these while they had no definition.
    for (FunctionDecl* request : file.answered()) pending.emplace_back(request, request->getPointOfInstantiation());
  }

 private:
  static void generate_alone(File& file) {
    Linker linker;
    if (file.begin(linker)) generate(linker, {&file});
  }

  void require_header() {
    for (const MarkedFunction& entry : marked_functions(sema_.Context))
      if (entry.mark == Mark::Differentiable && entry.function->isDefined())
        return (void)Diagnostics(sema_).error(
            entry.location, "a file that defines a '[[differentiable]]' function must include <ebb/ebb.h>");
  }

  CompilerInstance& compiler_;
  Sema& sema_;
  Options options_;
  Listing listing_;
  Join join_;
  bool has_run_ = false;
};

class Consumer : public SemaConsumer {
 public:
  Consumer(CompilerInstance& compiler, const Options& options, Listing listing, Join join)
      : compiler_(compiler), options_(options), listing_(std::move(listing)), join_(std::move(join)) {}

  void InitializeSema(Sema& sema) override {
    sema.addExternalSource(llvm::makeIntrusiveRefCnt<EndOfFile>(compiler_, sema, options_, listing_, join_).get());
  }

 private:
  CompilerInstance& compiler_;
  Options options_;
  Listing listing_;
  Join join_;
};

}  // namespace

std::string define_flags(const LangOptions& language) {
  return language.getDefaultFPContractMode() == LangOptions::FPM_Off ? "#define EBB_NO_CONTRACTION 1\n" : "";
}

std::unique_ptr<ASTConsumer> make_consumer(CompilerInstance& compiler, Options options, Listing listing, Join join) {
  options.relaxed_aliasing = compiler.getCodeGenOpts().RelaxedAliasing;
  return std::make_unique<Consumer>(compiler, options, std::move(listing), std::move(join));
}

}  // namespace ebb::driver
