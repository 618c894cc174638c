// try and catch.
#include "frontend/lower/lowering.h"

namespace ebb::frontend {

using namespace clang;

namespace {

bool may_leave(const Stmt* s) {
  return s != nullptr && (isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(s) ||
                          llvm::any_of(s->children(), may_leave));
}

// The statements before the `throw;`, if the only handler is `catch (...) { statements; throw; }`.
std::optional<llvm::ArrayRef<Stmt*>> mere_cleanup(const CXXTryStmt& s) {
  if (s.getNumHandlers() != 1 || s.getHandler(0)->getExceptionDecl() != nullptr) return std::nullopt;
  const auto& block = *cast<CompoundStmt>(s.getHandler(0)->getHandlerBlock());
  const auto* last = dyn_cast_if_present<CXXThrowExpr>(block.body_back());
  if (last == nullptr || last->getSubExpr() != nullptr) return std::nullopt;
  const auto before = llvm::ArrayRef(block.body_begin(), block.size()).drop_back();
  return llvm::any_of(before, may_leave) ? std::nullopt : std::optional(before);
}

}  // namespace

void Lowering::try_statement(const CXXTryStmt& s) {
  const auto cleanup = mere_cleanup(s);
  if (!cleanup) return (void)refuse(s);
  flow_.block().add_cleanup(
      [this, statements = *cleanup] {
        const llvm::SaveAndRestore afresh(flow_.state, Flow::State{});
        const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
        sequence(statements);
      },
      /*only_on_unwind=*/true);
  statement(s.getTryBlock());
}

}  // namespace ebb::frontend
