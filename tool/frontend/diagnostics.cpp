#include "frontend/diagnostics.h"

#include "frontend/libraries.h"
#include "frontend/speller.h"
#include "llvm/Support/Path.h"

namespace ebb::frontend {

using namespace clang;

DiagnosticBuilder Diagnostics::emit(unsigned id, SourceLocation at, const llvm::Twine& text) {
  DiagnosticBuilder builder = sema_.Diags.Report(at, id);
  builder << text.str();
  return builder;
}

// A plugin cannot add a group. Borrowing the diagnostics of 'diagnose_if', whose text is free, makes -w, -Werror and
// -Wno-... work as they do for Clang's own.
DiagnosticBuilder Diagnostics::error(SourceLocation at, const llvm::Twine& text) {
  return emit(diag::err_diagnose_if_succeeded, at, text);
}

DiagnosticBuilder Diagnostics::warning(SourceLocation at, const llvm::Twine& text) {
  return emit(diag::warn_diagnose_if_succeeded, at, text);
}

DiagnosticBuilder Diagnostics::note(SourceLocation at, const llvm::Twine& text) {
  return emit(sema_.Diags.getCustomDiagID(DiagnosticsEngine::Note, "%0"), at, text);
}

bool Diagnostics::is_foreign(SourceLocation at) const {
  const SourceManager& sources = sema_.SourceMgr;
  return at.isInvalid() || sources.isInSystemHeader(at) || is_in_named_library(sources, at) || is_in_ebb(at);
}

bool Diagnostics::is_in_ebb(SourceLocation at) const {
  const SourceManager& sources = sema_.SourceMgr;
  // Ebb's headers are all under the folder that is two above the one that declares `late`.
  const auto file_of = [&](SourceLocation location) { return sources.getPresumedLoc(location).getFilename(); };
  const llvm::StringRef anchor = file_of(find_in_runtime(sema_.Context, "late")->getCanonicalDecl()->getLocation());
  const llvm::StringRef folder = llvm::sys::path::parent_path(llvm::sys::path::parent_path(anchor));
  return llvm::StringRef(file_of(at)).starts_with((folder + "/").str());
}

void Diagnostics::report(const analysis::Problem& problem, SourceLocation request, const llvm::Twine& request_note) {
  // The error goes on the innermost expression that the user wrote.
  const auto is_users = [&](const ir::Site* site) { return !is_foreign(location_of(site->location)); };
  const auto* blamed = llvm::find_if(problem.sites, is_users);
  const SourceLocation at = blamed != problem.sites.end() ? location_of((*blamed)->location) : request;
  if (!reported_.insert(at).second) return;

  error(at, "expression is not differentiable");
  const bool is_inside_library = blamed != problem.sites.begin() && blamed != problem.sites.end();
  const SourceLocation inside =
      is_inside_library ? sema_.SourceMgr.getExpansionLoc(location_of(problem.sites.front()->location)) : at;
  note(inside.isValid() && !is_in_ebb(inside) ? inside : at, problem.reason);
  if (problem.declaration != 0) {
    const SourceLocation declaration = location_of(problem.declaration);
    note(declaration, "mark the declaration '[[differentiable]]', or '[[no_derivative]]' if its result is a constant")
        << FixItHint::CreateInsertion(declaration, "[[differentiable]] ");
  }
  for (const auto* site = blamed; site != problem.sites.end() && site + 1 != problem.sites.end(); ++site)
    if (is_users(site[1])) note(location_of(site[1]->location), "in '" + (*site)->function + "', called from here");
  if (at != request && request.isValid() && !is_in_ebb(request)) note(request, request_note);
}

void Diagnostics::explain(llvm::ArrayRef<ir::Program::Remark> remarks) {
  std::multimap<SourceLocation, std::string, BeforeThanCompare<SourceLocation>> placed{
      BeforeThanCompare<SourceLocation>(sema_.SourceMgr)};
  for (const auto& [innermost, text, is_of_loop] : remarks) {
    const ir::Site* site = innermost;
    while (site != nullptr && is_foreign(location_of(site->location))) site = site->caller;
    if (site == nullptr) continue;
    const std::pair entry(location_of(site->location), (!is_of_loop         ? ""
                                                        : site == innermost ? "this loop: "
                                                                            : "a loop in this call: ") +
                                                           text);
    if (remarked_.insert(entry).second) placed.insert(entry);
  }
  for (const auto& [at, text] : placed) emit(sema_.Diags.getCustomDiagID(DiagnosticsEngine::Remark, "%0"), at, text);
}

}  // namespace ebb::frontend
