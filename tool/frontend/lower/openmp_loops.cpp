// The loops of OpenMP. Each thread has an ordinary For over its share of the iterations.
#include "frontend/lower/openmp.h"

namespace ebb::frontend {

using namespace clang;

namespace {

template <class Clause>
bool is_named_in(const OMPExecutableDirective& directive, const Expr* item) {
  return llvm::any_of(directive.getClausesOfKind<Clause>(), [&](const Clause* clause) {
    return llvm::any_of(clause->children(),
                        [&](const Stmt* named) { return variable_in(cast<Expr>(named)) == variable_in(item); });
  });
}

}  // namespace

void Lowering::Directive::loop() {
  OMPLoopBasedDirective::doForAllLoops(directive_.getInnermostCapturedStmt()->getCapturedStmt(), false,
                                       as_loop().getLoopsNumber(), [&](unsigned /*depth*/, const Stmt* nested) {
                                         loops_.push_back(nested);
                                         return false;
                                       });
  for (const Stmt* nested : loops_)
    if (const auto* range = dyn_cast<CXXForRangeStmt>(nested))
      for (const Stmt* part : {range->getInit(), cast<Stmt>(range->getRangeStmt()), cast<Stmt>(range->getEndStmt())})
        in_.statement(part);
  prepare(as_loop().getPreInits());
  b_.when(in_.condition(as_loop().getPreCond()), [&] {
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
    count_ = b_.add(number(as_loop().getLastIteration()), b_.index(1));
    count_shares();
    if (const auto* schedule = directive_.getSingleClause<OMPScheduleClause>()) choose_pieces(*schedule);
    last_share_ = piece_ != nullptr
                      ? b_.binary(ir::Kind::Rem, b_.binary(ir::Kind::Div, b_.sub(count_, b_.index(1)), piece_), shares_)
                      : b_.sub(b_.select(b_.compare(ir::Kind::Lt, count_, shares_), count_, shares_), b_.index(1));
    in_each_share([&] { share_of_loop(); });

    const auto set_counters = [&] {
      for (const Expr* last : last_values()) in_.full_expression(last);
    };
    if (makes_team() || is_only_simd()) return set_counters();
    // With this barrier, all that comes before the shares part ways is done once for the team.
    barrier();
    if (!last_values().empty()) critical(false, [&] { in_share(last_share_, set_counters); });
  });
}

// The counters of a simd loop are linear, or lastprivate if it is collapsed, unless a clause says otherwise.
llvm::SmallVector<const Expr*, 2> Lowering::Directive::last_values() const {
  llvm::SmallVector<const Expr*, 2> found;
  for (const auto [nested, counter, last] : llvm::zip(loops_, as_loop().counters(), as_loop().finals())) {
    const auto* plain = dyn_cast<ForStmt>(nested);
    if (plain == nullptr || isa<DeclStmt>(plain->getInit())) continue;
    if (is_named_in<OMPLastprivateClause>(directive_, counter) || is_named_in<OMPLinearClause>(directive_, counter) ||
        (isOpenMPSimdDirective(directive_.getDirectiveKind()) && !is_named_in<OMPPrivateClause>(directive_, counter)))
      found.push_back(last);
  }
  return found;
}

bool Lowering::Directive::is_counter(const Expr* item) const {
  const auto is_item = [&](const Expr* counter) { return variable_in(counter) == variable_in(item); };
  return !loops_.empty() && llvm::any_of(as_loop().counters(), is_item);
}

// A schedule that deals out work as threads ask for it would make each run differ, so its pieces go round in turn.
void Lowering::Directive::choose_pieces(const OMPScheduleClause& schedule) {
  if (schedule.getChunkSize() != nullptr) piece_ = number(schedule.getChunkSize());
  if (schedule.getScheduleKind() == OMPC_SCHEDULE_runtime)
    piece_ = b_.call(ir::Intrinsic::ChosenLength, {count_, shares_});
  else if (!llvm::is_contained({OMPC_SCHEDULE_static, OMPC_SCHEDULE_auto}, schedule.getScheduleKind()))
    piece_ = b_.call(ir::Intrinsic::PieceLength, {count_, piece_ != nullptr ? piece_ : b_.index(1)});
}

void Lowering::Directive::share_of_loop() {
  for (const auto [counter, copy] : llvm::zip(as_loop().counters(), as_loop().private_counters()))
    privatise(counter, *variable_in(copy));
  if (is_only_simd()) {
    iterations(b_.index(0), count_);
  } else if (piece_ == nullptr) {
    Value* begin = b_.call(ir::Intrinsic::ShareBegin, {share_, shares_, count_});
    iterations(begin, b_.call(ir::Intrinsic::ShareBegin, {b_.add(share_, b_.index(1)), shares_, count_}));
  } else {
    Value* pieces = b_.call(ir::Intrinsic::PiecesOfShare, {share_, shares_, count_, piece_});
    b_.counted(b_.index(0), pieces, {}, [&](llvm::ArrayRef<Value*> piece) {
      Value* begin = b_.call(ir::Intrinsic::PieceBegin, {share_, shares_, piece.front(), piece_});
      Value* end = b_.add(begin, piece_);
      iterations(begin, b_.select(b_.compare(ir::Kind::Lt, end, count_), end, count_));
      return ir::Values{};
    });
  }
}

void Lowering::Directive::advance(const Induction& induction, Value* iteration) {
  const QualType type = induction.variable->getType();
  Value* steps = b_.mul(iteration, induction.step);
  in_.write(in_.place(induction.variable), type->isPointerType()
                                               ? b_.offset(induction.start, steps, in_.size(type->getPointeeType()))
                                               : b_.cast(b_.add(b_.widen(induction.start), steps), in_.type_of(type)));
}

// Clang gives the loop's variables in terms of one that counts the iterations from zero.
void Lowering::Directive::iterations(Value* begin, Value* end) {
  const llvm::SaveAndRestore next(in_.continue_, in_.flow_.new_target());
  b_.counted(begin, end, {}, [&](llvm::ArrayRef<Value*> index) {
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
    in_.flow_.restate_no_jump();
    const VarDecl& iteration = *variable_in(as_loop().getIterationVariable());
    in_.write({in_.storage_of(iteration), iteration.getType()},
              b_.cast(index.front(), in_.type_of(iteration.getType()), /*exact=*/true));
    for (const Expr* update : as_loop().updates()) in_.full_expression(update);
    for (const Induction& induction : inductions_) advance(induction, index.front());
    {
      const Flow::Scope inner(in_.flow_, Flow::Scope::Kind::Block);
      for (const Stmt* nested : loops_)
        if (const auto* range = dyn_cast<CXXForRangeStmt>(nested)) in_.statement(range->getLoopVarStmt());
      const auto* range = dyn_cast<CXXForRangeStmt>(loops_.back());
      in_.statement(range != nullptr ? range->getBody() : cast<ForStmt>(loops_.back())->getBody());
    }
    in_.flow_.land(in_.continue_);
    return ir::Values{};
  });
}

}  // namespace ebb::frontend
