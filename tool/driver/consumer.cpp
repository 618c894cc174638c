#include "driver/consumer.h"

#include "driver/generator.h"
#include "driver/source_lines.h"
#include "ebb/version.h"
#include "frontend/libraries.h"

namespace ebb::driver {
namespace {

using namespace clang;

// The passes recurse over expressions and nested blocks, more deeply than Clang's parser does. Only the pages that
// are touched cost memory.
constexpr unsigned kStackBytes = 1U << 29U;

class EndOfFile : public ExternalSemaSource {
 public:
  EndOfFile(CompilerInstance& compiler, Sema& sema, const Options& options, Listing listing)
      : compiler_(compiler), sema_(sema), options_(options), listing_(std::move(listing)) {}

  // Sema calls this once, at the end of the file: before its own instantiations and its checks for what is undefined or
  // unused, and never while building a precompiled header.
  void ReadPendingInstantiations(llvm::SmallVectorImpl<std::pair<ValueDecl*, SourceLocation>>& pending) override {
    if (std::exchange(has_run_, true) || has_errors()) return;
    if (find_in_runtime(sema_.Context, "ScalarRule") == nullptr) return require_header();
    if (!check_version()) return;
    llvm::SmallVector<std::pair<ValueDecl*, SourceLocation>> precompiled;  // Their reader may come after this source.
    sema_.getExternalSource()->ReadPendingInstantiations(precompiled);
    sema_.PendingInstantiations.insert(sema_.PendingInstantiations.begin(), precompiled.begin(), precompiled.end());
    instantiate_all();
    if (has_errors() || !check_target()) return;

    llvm::runOnNewStack(kStackBytes, [&] { generate(pending); });
  }

 private:
  void generate(llvm::SmallVectorImpl<std::pair<ValueDecl*, SourceLocation>>& pending) {
    if (has_work()) compile(include_derivatives_of_libraries(sema_));
    if (has_errors()) return;
    Generator generator(sema_, options_);
    generator.check_rules();
    // Each use of a faulty rule would be an error of its own.
    if (has_errors()) return;
    // Generated text may instantiate templates that are marked, or that make more requests.
    for (bool is_new = true; is_new;) {
      is_new = compile(generator.describe_structures());
      is_new = compile(generator.check_marked()) || is_new;
      is_new = compile(generator.answer_requests()) || is_new;
    }
    if (listing_.depend_on)
      for (const FunctionDecl* definition : generator.lowered()) listing_.depend_on(*definition);
    if (!compile(generator.bind_requests())) return;
    // Sema dropped these while they had no definition.
    for (FunctionDecl* request : generator.requests())
      pending.emplace_back(request, request->getPointOfInstantiation());
  }

  bool has_work() const {
    const auto is_promise = [](const MarkedFunction& entry) { return entry.mark == Mark::Differentiable; };
    return !cast<FunctionTemplateDecl>(find_in_runtime(sema_.Context, "late"))->specializations().empty() ||
           llvm::any_of(marked_functions(sema_.Context), is_promise);
  }

  bool has_errors() const { return sema_.Diags.hasUncompilableErrorOccurred(); }
  SourceLocation end() const { return sema_.SourceMgr.getLocForEndOfFile(sema_.SourceMgr.getMainFileID()); }

  void require_header() {
    for (const MarkedFunction& entry : marked_functions(sema_.Context))
      if (entry.mark == Mark::Differentiable && entry.function->isDefined())
        return (void)Diagnostics(sema_).error(
            entry.location, "a file that defines a '[[differentiable]]' function must include <ebb/ebb.h>");
  }

  bool check_version() {
    const auto* version = dyn_cast_if_present<EnumConstantDecl>(find_in_runtime(sema_.Context, "kVersion"));
    if (version != nullptr && version->getInitVal() == EBB_VERSION) return true;
    Diagnostics(sema_).error(runtime_namespace(sema_.Context)->getLocation(),
                             "these headers are of another version of Ebb; use those in $(ebb --include-path)");
    return false;
  }

  bool check_target() {
    const TargetInfo& target = sema_.Context.getTargetInfo();
    if (target.getPointerWidth(LangAS::Default) == 64 && target.getLongWidth() == 64 &&
        target.getCXXABI().isItaniumFamily())
      return true;
    Diagnostics(sema_).error({}, "Ebb supports only targets with 64-bit 'long' and pointers, and the Itanium C++ ABI");
    return false;
  }

  void instantiate_all() {
    do {
      sema_.PerformPendingInstantiations();
    } while (sema_.DefineUsedVTables());
  }

  // Parses the text with the compiler's own parser, which waits at the end of the file, and hands it on to be compiled.
  bool compile(std::string text) {
    if (text.empty() || has_errors()) return false;
    listing_.receive(text);
    const std::size_t first_line = std::exchange(lines_, lines_ + llvm::count(text, '\n')) + 1;
    if (!listing_.path.empty()) text.insert(0, line_directive(first_line, listing_.path));
    Preprocessor& preprocessor = sema_.PP;
    auto& parser = *static_cast<Parser*>(preprocessor.getCodeCompletionHandler());
    // Parsing stops at a final semicolon, so that the preprocessor does not run its end-of-input work again.
    const FileID file = sema_.SourceMgr.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text + "; ;\n", "<ebb>"),
                                                     SrcMgr::C_User, 0, 0, end());
    const SourceLocation stop = sema_.SourceMgr.getComposedLoc(file, text.size());
    preprocessor.EnterSourceFile(file, nullptr, end());
    parser.ConsumeAnyToken();
    const DiagnosticErrorTrap trap(sema_.Diags);
    auto state = Sema::ModuleImportState::NotACXX20Module;
    while (parser.getCurToken().getLocation() != stop && parser.getCurToken().isNot(tok::eof)) {
      Parser::DeclGroupPtrTy group;
      parser.ParseTopLevelDecl(group, state);
      if (group) compiler_.getASTConsumer().HandleTopLevelDecl(group.get());
    }
    if (trap.hasErrorOccurred())
      Diagnostics(sema_).note(
          {},
          "'<ebb>' is generated code. Unless a macro of this file clashes with a name in it, this is a fault in Ebb");
    instantiate_all();
    return !has_errors();
  }

  CompilerInstance& compiler_;
  Sema& sema_;
  Options options_;
  Listing listing_;
  std::size_t lines_ = 0;
  bool has_run_ = false;
};

class Consumer : public SemaConsumer {
 public:
  Consumer(CompilerInstance& compiler, const Options& options, Listing listing)
      : compiler_(compiler), options_(options), listing_(std::move(listing)) {}

  void InitializeSema(Sema& sema) override {
    sema.addExternalSource(llvm::makeIntrusiveRefCnt<EndOfFile>(compiler_, sema, options_, listing_).get());
  }

 private:
  CompilerInstance& compiler_;
  Options options_;
  Listing listing_;
};

}  // namespace

std::string define_flags(const LangOptions& language) {
  return language.getDefaultFPContractMode() == LangOptions::FPM_Off ? "#define EBB_NO_CONTRACTION 1\n" : "";
}

std::unique_ptr<ASTConsumer> make_consumer(CompilerInstance& compiler, Options options, Listing listing) {
  options.relaxed_aliasing = compiler.getCodeGenOpts().RelaxedAliasing;
  return std::make_unique<Consumer>(compiler, options, std::move(listing));
}

}  // namespace ebb::driver
