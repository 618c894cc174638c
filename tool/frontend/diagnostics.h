// Ebb's errors and warnings, reported through Clang.
#pragma once

#include <set>

#include "analysis/problem.h"
#include "frontend/clang.h"

namespace ebb::frontend {

class Diagnostics {
 public:
  /// The IR's positions may be in any of the `files` of a program, which this is one of.
  explicit Diagnostics(clang::Sema& sema, const std::vector<Diagnostics*>* files = nullptr,
                       bool is_whole_program = false)
      : sema_(sema), files_(files), is_whole_program_(is_whole_program) {}

  clang::DiagnosticBuilder error(clang::SourceLocation at, const llvm::Twine& text);
  clang::DiagnosticBuilder warning(clang::SourceLocation at, const llvm::Twine& text);
  clang::DiagnosticBuilder note(clang::SourceLocation at, const llvm::Twine& text);
  /// At one of the IR's positions. It follows what this file has last reported.
  clang::DiagnosticBuilder note_at(std::uint64_t position, const llvm::Twine& text);

  /// "expression is not differentiable", why, the cure, and the calls that lead back to where the derivative is asked
  /// for. Each expression is reported once, however many requests reach it. A function that a whole program lacks has
  /// one error, with a note for each of its other calls.
  void report(llvm::ArrayRef<analysis::Problem> problems, clang::SourceLocation request,
              const llvm::Twine& request_note);

  /// Gives each remark once, at the innermost position that the user wrote, in the order of the source.
  void explain(llvm::ArrayRef<ir::Program::Remark> remarks);

  /// Whether the position is in a system header or in Ebb's own, which the user cannot mend.
  bool is_foreign(clang::SourceLocation at) const;

  /// Those of the file that has one of the IR's positions.
  Diagnostics& file_of(std::uint64_t position) { return files_ != nullptr ? *(*files_)[position >> 32U] : *this; }
  const clang::SourceManager& sources() const { return sema_.SourceMgr; }

 private:
  bool is_in_ebb(clang::SourceLocation at) const;
  bool is_users(const ir::Site* site);
  void explain_own(llvm::ArrayRef<ir::Program::Remark> remarks);
  const ir::Site* const* blamed_site(const analysis::Problem& problem);
  bool report_one(const analysis::Problem& problem, clang::SourceLocation request, const llvm::Twine& request_note);
  void note_other_call(const analysis::Problem& problem);
  std::pair<llvm::StringRef, unsigned> place_of(std::uint64_t position);
  void suggest_cures(std::uint64_t declaration);
  clang::DiagnosticBuilder emit(unsigned id, clang::SourceLocation at, const llvm::Twine& text);

  clang::Sema& sema_;
  const std::vector<Diagnostics*>* files_;
  bool is_whole_program_;
  llvm::DenseSet<clang::SourceLocation> reported_;
  std::set<std::pair<clang::SourceLocation, std::string>> remarked_;
};

/// A position of the IR has its file's number above Clang's encoding.
inline clang::SourceLocation location_of(std::uint64_t encoding) {
  return clang::SourceLocation::getFromRawEncoding(static_cast<clang::SourceLocation::UIntTy>(encoding));
}

}  // namespace ebb::frontend
