// Ebb's errors and warnings, reported through Clang.
#pragma once

#include <set>

#include "analysis/problem.h"
#include "frontend/clang.h"

namespace ebb::frontend {

class Diagnostics {
 public:
  explicit Diagnostics(clang::Sema& sema) : sema_(sema) {}

  clang::DiagnosticBuilder error(clang::SourceLocation at, const llvm::Twine& text);
  clang::DiagnosticBuilder warning(clang::SourceLocation at, const llvm::Twine& text);
  clang::DiagnosticBuilder note(clang::SourceLocation at, const llvm::Twine& text);

  /// "expression is not differentiable", why, the cure, and the calls that lead back to where the derivative is asked
  /// for. Each expression is reported once, however many requests reach it.
  void report(const analysis::Problem& problem, clang::SourceLocation request, const llvm::Twine& request_note);

  /// Gives each remark once, at the innermost position that the user wrote, in the order of the source.
  void explain(llvm::ArrayRef<ir::Program::Remark> remarks);

  /// Whether the position is in a system header or in Ebb's own, which the user cannot mend.
  bool is_foreign(clang::SourceLocation at) const;

 private:
  bool is_in_ebb(clang::SourceLocation at) const;
  clang::DiagnosticBuilder emit(unsigned id, clang::SourceLocation at, const llvm::Twine& text);

  clang::Sema& sema_;
  llvm::DenseSet<clang::SourceLocation> reported_;
  std::set<std::pair<clang::SourceLocation, std::string>> remarked_;
};

inline clang::SourceLocation location_of(std::uint64_t encoding) {
  return clang::SourceLocation::getFromRawEncoding(static_cast<clang::SourceLocation::UIntTy>(encoding));
}

}  // namespace ebb::frontend
