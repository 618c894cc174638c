#include "frontend/linker.h"

#include "frontend/clashes.h"
#include "frontend/importer.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

bool is_claimed_by(Importer& file, const FunctionDecl& function) {
  return file.rules().find(function) != nullptr || has_mark(&function, Mark::NoDerivative);
}

// A program may have a function of its own by such a name as `gamma`, for which Ebb's rule would be wrong.
bool is_claimed_for_libc(const Linked& claim) {
  const Rule* rule = claim.importer->rules().find(*claim.function);
  return rule != nullptr && is_in_ebb(rule->function) && claim.function->isExternC();
}

}  // namespace

Linker::Linker(Sources* sources) : sources_(sources) {
  program.can_name = [this](ir::Symbol symbol) { return symbols.spell(symbol).has_value(); };
}

void Linker::add(Importer& importer, Diagnostics& diagnostics) {
  files_.push_back(&importer);
  diagnostics_.push_back(&diagnostics);
  if (!is_whole_program()) return;
  std::vector<const FunctionDecl*> claimed = importer.rules().targets();
  for (const MarkedFunction& entry : marked_functions(importer.sema().Context))
    if (entry.mark == Mark::NoDerivative) claimed.push_back(entry.function);
  for (const FunctionDecl* function : claimed)
    if (function->isExternallyVisible() && !function->isTemplated())
      claims_[symbol_of(*function)].push_back({&importer, function});
}

bool Linker::has_errors() const {
  return llvm::any_of(files_, [](Importer* file) { return file->sema().Diags.hasUncompilableErrorOccurred(); });
}

Linked Linker::find_claim(llvm::StringRef symbol) const {
  for (const Linked& claim : claims_.lookup(symbol))
    if (is_claimed_by(*claim.importer, *claim.function)) return claim;
  return {};
}

Linked Linker::find(Importer& caller, const FunctionDecl& function) {
  if (!is_whole_program()) return {};
  // A C file borrows the runtime's functions from another.
  for (Importer* file : files_)
    if (file != &caller && &file->sema().Context == &function.getASTContext()) return {file, &function};
  if (!function.isExternallyVisible() || function.isTemplated() || caller.stand_ins().find(function) != nullptr)
    return {};

  const std::string whole = symbol_of(function);
  llvm::StringRef symbol = whole;
  if (caller.speller().is_c()) symbol.consume_front("__builtin_");
  Linked found = is_claimed_by(caller, function) ? Linked{&caller, &function} : find_claim(symbol);
  // The body of such a function is never read, so only a mark counts.
  if (function.isVariadic() && !(found && has_mark(found.function, Mark::NoDerivative))) return {};
  if (!found || is_claimed_for_libc(found)) {
    if (is_text_function(function)) return {};
    instantiate(caller.sema(), function);
    if (function.isDefined() && !function.isWeak() && (!found || is_users(*function.getDefinition()))) return {};
    Importer* definer = sources_->open_definer(symbol);
    const FunctionDecl* definition = definer != nullptr ? definer->externals().functions.lookup(symbol) : nullptr;
    if (definition != nullptr) found = {definer, definition};
  }
  if (!found || found.importer == &caller) return {};
  return check_signatures(*this, {&caller, &function}, found) ? found : Linked();
}

const ir::Global*& Linker::shared_global(const VarDecl& variable) { return globals_[symbol_of(variable)]; }

OpenCall& Linker::open_call(const OpenCall& wanted) {
  const auto known = llvm::find_if(open_calls_, [&](const OpenCall& call) {
    return call.kind == wanted.kind && call.family == wanted.family && call.method == wanted.method;
  });
  OpenCall& call = known != open_calls_.end() ? *known : open_calls_.emplace_back(wanted);
  call.searches_program |= wanted.searches_program;
  return call;
}

void Linker::follow_mentions() {
  llvm::DenseMap<const Importer*, std::size_t> followed;
  for (bool has_grown = is_whole_program(); std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < files_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
      Importer& file = *files_[i];
      while (followed[&file] < file.differentiated().all().size()) {
        const auto* function = dyn_cast<FunctionDecl>(file.differentiated().all()[followed[&file]++]);
        const Linked other = function != nullptr && is_users(*function) ? file.elsewhere(*function) : Linked();
        if (other) other.importer->differentiated().add(other.function);
        has_grown = true;
      }
    }
  }
}

bool Linker::follows_environment() const {
  return llvm::any_of(files_, [](Importer* file) { return file->uses_environment(); });
}

bool Linker::views_bytes() const {
  return llvm::any_of(files_, [](Importer* file) { return file->differentiated().views_bytes(); });
}

bool Linker::has_regions() const {
  return llvm::any_of(files_, [](Importer* file) {
    const auto* region = cast_if_present<ClassTemplateDecl>(find_in_runtime(file->sema().Context, "Region"));
    return region != nullptr && !region->specializations().empty();
  });
}

bool Linker::extend_one_call() {
  for (OpenCall& call : open_calls_) {
    if (call.files_asked == files_.size()) continue;
    ir::Function* link = call.rest;
    if (extend_open_call(*files_[call.files_asked++], call)) extended_.push_back(link);
    return true;
  }
  return llvm::any_of(open_calls_,
                      [&](const OpenCall& call) { return call.searches_program && sources_->open_offering(call); });
}

void Linker::lower_pending() {
  do {
    while (!unlowered_.empty()) {
      const auto lower = std::move(unlowered_.back());
      unlowered_.pop_back();
      lower();
    }
  } while (extend_one_call());
  for (const ir::Function* link : std::exchange(extended_, {})) catching.end(*link);
}

Speller::Text Linker::spell_call(const Speller& file, const ir::Function& function) {
  const ir::Native& native = *function.native;
  const Speller::Text& text = symbols.spell(native.call);
  const Speller* owner = symbols.owner(native.call);
  if (!text || owner == nullptr || owner == &file) return text;
  const bool is_const = native.pure && !function.results.empty();
  return thunks.call(*owner, *text,
                     {function.parameters, function.results,
                      is_const               ? "const"
                      : native.never_returns ? "noreturn"
                                             : ""});
}

Speller::Text Linker::spell_address(const Speller& file, const ir::Op& address) {
  const ir::Function* function = address.attributes.callee;
  const ir::Symbol symbol = function != nullptr ? function->native->address : address.attributes.global->address;
  const Speller::Text& text = symbols.spell(symbol);
  Speller* owner = symbols.owner(symbol);
  if (!text || owner == nullptr || owner == &file) return text;
  return thunks.address(*owner, *text, function, !address.is_pure());
}

}  // namespace ebb::frontend
