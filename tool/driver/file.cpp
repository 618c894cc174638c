#include "driver/file.h"

#include "driver/source_lines.h"
#include "ebb/version.h"
#include "frontend/clashes.h"
#include "frontend/libraries.h"

namespace ebb::driver {
namespace {

using namespace clang;

// The passes recurse over expressions and nested blocks, more deeply than Clang's parser does. Only the pages that
// are touched cost memory.
constexpr unsigned kStackBytes = 1U << 29U;

bool includes_ebb(ASTContext& context) { return find_in_runtime(context, "ScalarRule") != nullptr; }

// The file was not written with Ebb's headers in mind, so its own macros are hidden from them.
std::string including_ebb(Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  std::set<llvm::StringRef> hidden;
  for (const IdentifierInfo* name : llvm::make_first_range(preprocessor.macros())) {
    const MacroInfo* macro = preprocessor.getMacroInfo(name);
    if (macro == nullptr || macro->isUsedForHeaderGuard() || name->getName().starts_with("_") ||
        name->getName().starts_with("EBB_") || name->isStr("derivative_of"))
      continue;
    const SourceLocation at = macro->getDefinitionLoc();
    if (at.isValid() && sources.getFileEntryRefForID(sources.getFileID(at)) && !sources.isInSystemHeader(at) &&
        !is_in_named_library(sources, at))
      hidden.insert(name->getName());
  }
  std::string before = "\n";
  std::string after;
  for (const llvm::StringRef name : hidden) {
    before += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    after += llvm::formatv("#pragma pop_macro(\"{0}\")\n", name);
  }
  return before + "#include <ebb/ebb.h>\n" + after;
}

}  // namespace

bool File::has_errors() const {
  return sema_.Diags.hasUncompilableErrorOccurred() || (linker_ != nullptr && linker_->has_errors());
}

bool File::has_work() const {
  const auto is_promise = [](const MarkedFunction& entry) { return entry.mark == Mark::Differentiable; };
  return asks_for_derivatives(sema_.Context) || llvm::any_of(marked_functions(sema_.Context), is_promise);
}

bool File::check() {
  if (includes_ebb(sema_.Context) && !check_version()) return false;
  llvm::SmallVector<std::pair<ValueDecl*, SourceLocation>> precompiled;  // Their reader may come after Ebb's source.
  sema_.getExternalSource()->ReadPendingInstantiations(precompiled);
  sema_.PendingInstantiations.insert(sema_.PendingInstantiations.begin(), precompiled.begin(), precompiled.end());
  instantiate_all();
  return !has_errors() && check_target();
}

bool File::check_version() {
  const auto* version = dyn_cast_if_present<EnumConstantDecl>(find_in_runtime(sema_.Context, "kVersion"));
  if (version != nullptr && version->getInitVal() == EBB_VERSION) return true;
  Diagnostics(sema_).error(runtime_namespace(sema_.Context)->getLocation(),
                           "these headers are of another version of Ebb; use those in $(ebb --include-path)");
  return false;
}

bool File::check_target() {
  const TargetInfo& target = sema_.Context.getTargetInfo();
  if (target.getPointerWidth(LangAS::Default) == 64 && target.getLongWidth() == 64 &&
      target.getCXXABI().isItaniumFamily())
    return true;
  Diagnostics(sema_).error({}, "Ebb supports only targets with 64-bit 'long' and pointers, and the Itanium C++ ABI");
  return false;
}

void File::instantiate_all() {
  do {
    sema_.PerformPendingInstantiations();
  } while (sema_.DefineUsedVTables());
}

// Parses the text with the compiler's own parser, which waits at the end of the file, and hands it on to be compiled.
bool File::compile(std::string text) {
  if (text.empty() || has_errors()) return false;
  listing_.receive(text);
  const std::size_t first_line = std::exchange(lines_, lines_ + llvm::count(text, '\n')) + 1;
  if (!listing_.path.empty()) text.insert(0, line_directive(first_line, listing_.path));
  const SourceLocation end = sema_.SourceMgr.getLocForEndOfFile(sema_.SourceMgr.getMainFileID());
  Preprocessor& preprocessor = sema_.PP;
  auto& parser = *static_cast<Parser*>(preprocessor.getCodeCompletionHandler());
  // Parsing stops at a final semicolon, so that the preprocessor does not run its end-of-input work again.
  const FileID file = sema_.SourceMgr.createFileID(llvm::MemoryBuffer::getMemBufferCopy(text + "; ;\n", "<ebb>"),
                                                   SrcMgr::C_User, 0, 0, end);
  const SourceLocation stop = sema_.SourceMgr.getComposedLoc(file, text.size());
  preprocessor.EnterSourceFile(file, nullptr, end);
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
        {}, "'<ebb>' is generated code. Unless a macro of this file clashes with a name in it, this is a fault in Ebb");
  instantiate_all();
  return !has_errors();
}

bool File::begin(Linker& linker) {
  linker_ = &linker;
  if (sema_.getLangOpts().CPlusPlus) {
    if (!includes_ebb(sema_.Context)) compile(including_ebb(sema_.PP));
    if (!has_errors() && (linker.is_whole_program() || has_work())) compile(include_derivatives_of_libraries(sema_));
  }
  if (has_errors()) return false;
  generator_.emplace(sema_, linker, options_).check_rules();
  // Each use of a faulty rule would be an error of its own.
  return !has_errors();
}

bool File::advance() {
  bool is_new = compile(generator_->describe_structures());
  is_new = compile(generator_->check_marked()) || is_new;
  is_new = compile(generator_->answer_requests()) || is_new;
  is_new = compile(generator_->define_thunks()) || is_new;
  has_generated_code_ |= is_new;
  return is_new;
}

void File::end() {
  if (listing_.depend_on)
    for (const FunctionDecl* definition : importer().lowered()) listing_.depend_on(*definition);
  for (const auto& [offset, text] : importer().speller().insertions()) listing_.insert(offset, text);
  if (compile(generator_->bind_requests())) answered_ = generator_->requests();
}

void generate(Linker& linker, const std::vector<File*>& files) {
  linker.follow_mentions();
  // Generated text may instantiate templates that are marked, or that make more requests.
  for (bool is_new = true; std::exchange(is_new, false);)
    for (std::size_t i = 0; i < files.size(); ++i)  // NOLINT(modernize-loop-convert): the list grows
      is_new = files[i]->advance() || is_new;
  report_clashes(linker);
  for (File* file : files) file->end();
}

void with_deep_stack(llvm::function_ref<void()> work) { llvm::runOnNewStack(kStackBytes, work); }

}  // namespace ebb::driver
