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

DiagnosticBuilder Diagnostics::note_at(std::uint64_t position, const llvm::Twine& text) {
  Diagnostics& file = file_of(position);
  file.sema_.Diags.notePriorDiagnosticFrom(sema_.Diags);
  return file.note(location_of(position), text);
}

bool Diagnostics::is_users(const ir::Site* site) {
  return !file_of(site->location).is_foreign(location_of(site->location));
}

bool Diagnostics::is_foreign(SourceLocation at) const {
  const SourceManager& sources = sema_.SourceMgr;
  return at.isInvalid() || sources.isInSystemHeader(at) || is_in_named_library(sources, at) || is_in_ebb(at);
}

bool Diagnostics::is_in_ebb(SourceLocation at) const {
  const SourceManager& sources = sema_.SourceMgr;
  if (runtime_namespace(sema_.Context) == nullptr) return false;
  // Ebb's headers are all under the folder that is two above the one that declares `late`.
  const auto path_of = [&](SourceLocation location) { return sources.getPresumedLoc(location).getFilename(); };
  const llvm::StringRef anchor = path_of(find_in_runtime(sema_.Context, "late")->getCanonicalDecl()->getLocation());
  const llvm::StringRef folder = llvm::sys::path::parent_path(llvm::sys::path::parent_path(anchor));
  return llvm::StringRef(path_of(at)).starts_with((folder + "/").str());
}

void Diagnostics::suggest_cures(std::uint64_t declaration) {
  if (is_whole_program_) {
    note_at(
        declaration,
        "no source of this program defines it; build its source into the program or a static library of it, or "
        "give it a '[[derivative_of]]' rule; if it only gives constants, call it from a '[[no_derivative]]' function");
    return;
  }
  note_at(declaration, "mark the declaration '[[differentiable]]', or '[[no_derivative]]' if its result is a constant")
      << FixItHint::CreateInsertion(location_of(declaration), "[[differentiable]] ");
  note_at(
      declaration,
      "or let Ebb see every file, with 'ebb_differentiate(<target> WHOLE_PROGRAM)' or 'ebb compile --whole-program'; "
      "a function that is not written in C++ or C needs a '[[derivative_of]]' rule");
}

// The innermost expression that the user wrote.
const ir::Site* const* Diagnostics::blamed_site(const analysis::Problem& problem) {
  return llvm::find_if(problem.sites, [&](const ir::Site* site) { return is_users(site); });
}

// The same in each file that includes the header.
std::pair<llvm::StringRef, unsigned> Diagnostics::place_of(std::uint64_t position) {
  const SourceManager& sources = file_of(position).sources();
  const SourceLocation at = sources.getExpansionLoc(location_of(position));
  return {sources.getBufferData(sources.getFileID(at)), sources.getFileOffset(at)};
}

void Diagnostics::report(llvm::ArrayRef<analysis::Problem> problems, SourceLocation request,
                         const llvm::Twine& request_note) {
  for (const analysis::Problem& problem : problems) {
    if (!report_one(problem, request, request_note) || !is_whole_program_ || problem.declaration == 0) continue;
    for (const analysis::Problem& other : problems)
      if (other.declaration != 0 && place_of(other.declaration) == place_of(problem.declaration))
        note_other_call(other);
  }
}

void Diagnostics::note_other_call(const analysis::Problem& problem) {
  const auto* blamed = blamed_site(problem);
  if (blamed == problem.sites.end()) return;
  const std::uint64_t at = (*blamed)->location;
  if (file_of(at).reported_.insert(location_of(at)).second) note_at(at, "the same function is needed here");
}

bool Diagnostics::report_one(const analysis::Problem& problem, SourceLocation request,
                             const llvm::Twine& request_note) {
  const auto* blamed = blamed_site(problem);
  Diagnostics& file = blamed != problem.sites.end() ? file_of((*blamed)->location) : *this;
  const SourceLocation at = blamed != problem.sites.end() ? location_of((*blamed)->location) : request;
  if (!file.reported_.insert(at).second) return false;

  file.error(at, "expression is not differentiable");
  const bool is_inside_library = blamed != problem.sites.begin() && blamed != problem.sites.end() &&
                                 &file_of(problem.sites.front()->location) == &file;
  const SourceLocation inside =
      is_inside_library ? file.sources().getExpansionLoc(location_of(problem.sites.front()->location)) : at;
  if (!is_whole_program_ || problem.declaration == 0)
    file.note(inside.isValid() && !file.is_in_ebb(inside) ? inside : at, problem.reason);
  if (problem.declaration != 0) file.suggest_cures(problem.declaration);
  for (const auto* site = blamed; site != problem.sites.end() && site + 1 != problem.sites.end(); ++site)
    if (is_users(site[1])) file.note_at(site[1]->location, "in '" + (*site)->function + "', called from here");
  sema_.Diags.notePriorDiagnosticFrom(file.sema_.Diags);
  if ((&file != this || at != request) && request.isValid() && !is_in_ebb(request)) note(request, request_note);
  return true;
}

void Diagnostics::explain(llvm::ArrayRef<ir::Program::Remark> remarks) {
  for (Diagnostics* file : *files_) file->explain_own(remarks);
}

void Diagnostics::explain_own(llvm::ArrayRef<ir::Program::Remark> remarks) {
  std::multimap<SourceLocation, std::string, BeforeThanCompare<SourceLocation>> placed{
      BeforeThanCompare<SourceLocation>(sema_.SourceMgr)};
  for (const auto& [innermost, text, is_of_loop] : remarks) {
    const ir::Site* site = innermost;
    while (site != nullptr && !is_users(site)) site = site->caller;
    if (site == nullptr || &file_of(site->location) != this) continue;
    const char* subject = site == innermost ? "this loop: " : "a loop in this call: ";
    const std::pair entry(location_of(site->location), is_of_loop ? subject + text : text);
    if (remarked_.insert(entry).second) placed.insert(entry);
  }
  for (const auto& [at, text] : placed) emit(sema_.Diags.getCustomDiagID(DiagnosticsEngine::Remark, "%0"), at, text);
}

}  // namespace ebb::frontend
