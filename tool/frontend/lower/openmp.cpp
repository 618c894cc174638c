// OpenMP's loops. `parallel for` becomes a team For, with an iteration for each thread's share, round an ordinary For
// over that share. So it means what it would with its threads run in turn, and later passes need know no more.
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenMP.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

const VarDecl* variable_in(const Expr* expression) {
  const auto* reference =
      dyn_cast_if_present<DeclRefExpr>(expression != nullptr ? expression->IgnoreParenImpCasts() : nullptr);
  return reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

// A clause names a member through a variable that Clang makes up, which the loop's body does not use.
bool names_variables(const OMPClause& clause) {
  return llvm::all_of(clause.children(), [](const Stmt* item) {
    const VarDecl* variable = variable_in(cast<Expr>(item));
    return variable != nullptr && !isa<OMPCapturedExprDecl>(variable) && !variable->getType()->isVariablyModifiedType();
  });
}

bool is_supported(const OMPClause& clause) {
  const auto all_types = [&](auto test) {
    return names_variables(clause) && llvm::all_of(clause.children(), [&](const Stmt* item) {
             return test(cast<Expr>(item)->getType(), *variable_in(cast<Expr>(item)));
           });
  };
  const auto is_plain = [](QualType type, const VarDecl& owner) {
    return type.isTriviallyCopyableType(owner.getASTContext());
  };
  if (const auto* reduction = dyn_cast<OMPReductionClause>(&clause))
    return llvm::is_contained({OMPC_REDUCTION_unknown, OMPC_REDUCTION_default}, reduction->getModifier()) &&
           all_types([](QualType type, const VarDecl&) { return type->isRealType(); }) &&
           llvm::none_of(reduction->reduction_ops(), llvm::IsaPred<CallExpr>);
  if (const auto* last = dyn_cast<OMPLastprivateClause>(&clause))
    return last->getKind() == OMPC_LASTPRIVATE_unknown && all_types(is_plain);
  if (isa<OMPFirstprivateClause>(clause))
    return all_types(
        [&](QualType type, const VarDecl& owner) { return !type->isArrayType() || is_plain(type, owner); });
  if (isa<OMPLinearClause>(clause))
    return all_types([](QualType type, const VarDecl&) { return type->isIntegerType() || type->isPointerType(); }) &&
           cast<OMPLinearClause>(clause).getModifier() == OMPC_LINEAR_val;
  if (isa<OMPPrivateClause>(clause)) return names_variables(clause);
  return isa<OMPSharedClause, OMPDefaultClause, OMPScheduleClause, OMPCollapseClause, OMPIfClause, OMPNumThreadsClause,
             OMPProcBindClause, OMPOrderClause, OMPSafelenClause, OMPSimdlenClause, OMPAlignedClause>(clause);
}

}  // namespace

class Lowering::ParallelLoop {
 public:
  ParallelLoop(Lowering& lowering, const OMPLoopDirective& directive)
      : in_(lowering), b_(lowering.b_), directive_(directive), is_team_(!isa<OMPSimdDirective>(directive)) {
    OMPLoopBasedDirective::doForAllLoops(directive.getInnermostCapturedStmt()->getCapturedStmt(), false,
                                         directive.getLoopsNumber(), [&](unsigned /*depth*/, const Stmt* loop) {
                                           loops_.push_back(loop);
                                           return false;
                                         });
  }

  void lower() {
    for (const OMPClause* clause : directive_.clauses())
      if (const auto* prepared = OMPClauseWithPreInit::get(clause)) prepare(prepared->getPreInitStmt());
    for (const Stmt* loop : loops_)
      if (const auto* range = dyn_cast<CXXForRangeStmt>(loop))
        for (const Stmt* part : {range->getInit(), cast<Stmt>(range->getRangeStmt()), cast<Stmt>(range->getEndStmt())})
          in_.statement(part);
    prepare(directive_.getPreInits());
    b_.when(in_.condition(directive_.getPreCond()), [&] {
      const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
      run();
    });
  }

 private:
  /// A variable whose private copies are combined after the loop.
  struct Outcome {
    const Expr* original;
    const VarDecl* copy;
    /// Of a reduction: `left = left op right`.
    const Expr* combiner = nullptr;
    const VarDecl* left = nullptr;
    const VarDecl* right = nullptr;
    /// A sum runs through the team. Anything else has a place here for each share.
    bool is_sum = false;
    Value* storage = nullptr;
  };

  /// A variable that is `start + iteration * step` as each iteration begins.
  struct Induction {
    const Expr* variable;
    Value* start;
    Value* step;
  };

  void prepare(const Stmt* statements) {
    if (const auto* several = dyn_cast_if_present<CompoundStmt>(statements))
      llvm::for_each(several->body(), [&](const Stmt* each) { prepare(each); });
    else
      in_.statement(statements);
  }

  Value* number(const Expr* expression) {
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::FullExpression);
    return b_.widen(expression->isGLValue() ? in_.read(in_.place(expression)) : in_.scalar(expression));
  }

  void run() {
    count_ = b_.add(number(directive_.getLastIteration()), b_.index(1));
    shares_ = is_team_ ? team_size() : b_.index(1);
    if (const auto* schedule = directive_.getSingleClause<OMPScheduleClause>()) choose_pieces(*schedule);
    find_outcomes();
    b_.counted(b_.index(0), shares_, {},
               [&](llvm::ArrayRef<Value*> index) {
                 share(index.front());
                 return ir::Values{};
               },
               {.team = is_team_});
    for (const Outcome& outcome : outcomes_) finish(outcome);
    for (const auto [loop, counter, last] : llvm::zip(loops_, directive_.counters(), directive_.finals()))
      if (is_written_back(*loop, counter)) in_.full_expression(last);
  }

  template <class Clause>
  bool is_named_in(const Expr* item) const {
    return llvm::any_of(directive_.getClausesOfKind<Clause>(), [&](const Clause* clause) {
      return llvm::any_of(clause->children(),
                          [&](const Stmt* named) { return variable_in(cast<Expr>(named)) == variable_in(item); });
    });
  }

  // The counters of a simd loop are linear, or lastprivate if it is collapsed, unless a clause says otherwise.
  bool is_written_back(const Stmt& loop, const Expr* counter) const {
    const auto* plain = dyn_cast<ForStmt>(&loop);
    if (plain == nullptr || isa<DeclStmt>(plain->getInit())) return false;
    return is_named_in<OMPLastprivateClause>(counter) || is_named_in<OMPLinearClause>(counter) ||
           (isOpenMPSimdDirective(directive_.getDirectiveKind()) && !is_named_in<OMPPrivateClause>(counter));
  }

  Value* team_size() {
    const auto* threads = directive_.getSingleClause<OMPNumThreadsClause>();
    Value* wanted = threads != nullptr ? number(threads->getNumThreads()) : b_.index(0);
    for (const OMPIfClause* clause : directive_.getClausesOfKind<OMPIfClause>())
      if (clause->getNameModifier() != llvm::omp::OMPD_simd)
        wanted = b_.select(in_.condition(clause->getCondition()), wanted, b_.index(1));
    Value* size = b_.call(ir::Intrinsic::TeamSize, {wanted});
    size->name = "shares";
    return size;
  }

  // A schedule that deals out work as threads ask for it would make each run differ, so its pieces go round in turn.
  void choose_pieces(const OMPScheduleClause& schedule) {
    if (schedule.getChunkSize() != nullptr) piece_ = number(schedule.getChunkSize());
    if (schedule.getScheduleKind() == OMPC_SCHEDULE_runtime)
      piece_ = b_.call(ir::Intrinsic::ChosenLength, {count_, shares_});
    else if (!llvm::is_contained({OMPC_SCHEDULE_static, OMPC_SCHEDULE_auto}, schedule.getScheduleKind()))
      piece_ = b_.call(ir::Intrinsic::PieceLength, {count_, piece_ != nullptr ? piece_ : b_.index(1)});
  }

  bool is_counter(const Expr* item) const {
    return llvm::any_of(directive_.counters(),
                        [&](const Expr* counter) { return variable_in(counter) == variable_in(item); });
  }

  void find_outcomes() {
    for (const OMPReductionClause* clause : directive_.getClausesOfKind<OMPReductionClause>()) {
      const bool adds =
          llvm::is_contained({OO_Plus, OO_Minus}, clause->getNameInfo().getName().getCXXOverloadedOperator());
      for (const auto [item, copy, combiner, left, right] :
           llvm::zip(clause->children(), clause->privates(), clause->reduction_ops(), clause->lhs_exprs(),
                     clause->rhs_exprs()))
        outcomes_.push_back({cast<Expr>(item), variable_in(copy), combiner, variable_in(left), variable_in(right),
                             adds && !cast<Expr>(item)->getType()->isBooleanType()});
    }
    for (const OMPLastprivateClause* clause : directive_.getClausesOfKind<OMPLastprivateClause>())
      for (const auto [item, copy] : llvm::zip(clause->children(), clause->private_copies()))
        if (!is_counter(cast<Expr>(item))) outcomes_.push_back({cast<Expr>(item), variable_in(copy)});
    for (const OMPLinearClause* clause : directive_.getClausesOfKind<OMPLinearClause>()) {
      Value* step = clause->getStep() != nullptr ? number(clause->getStep()) : b_.index(1);
      for (const auto [child, copy] : llvm::zip(clause->children(), clause->privates())) {
        const auto* item = cast<Expr>(child);
        if (is_counter(item)) continue;
        outcomes_.push_back({item, variable_in(copy)});
        inductions_.push_back({item, in_.read(in_.place(item)), step});
      }
    }

    for (Outcome& outcome : outcomes_) {
      const QualType type = outcome.original->getType();
      if (outcome.is_sum) {
        outcome.storage = in_.allocate(in_.flow_.block(), type);
        in_.write({outcome.storage, type}, b_.zero(in_.type_of(type)));
      } else {
        outcome.storage = in_.allocate_on_heap(ir::ordinary_new(), {b_.mul(shares_, b_.index(in_.size(type)))});
        in_.flow_.block().add_cleanup(
            [&in = in_, block = outcome.storage] { in.b_.free(ir::ordinary_delete(), {block}); });
      }
      outcome.storage->name = variable_in(outcome.original)->getName();
    }
  }

  void combine(const Outcome& outcome, Value* left, Value* right) {
    in_.variables_[outcome.left] = left;
    in_.variables_[outcome.right] = right;
    in_.full_expression(outcome.combiner);
  }

  Value* place_of(const Outcome& outcome, Value* share) {
    return b_.offset(outcome.storage, share, in_.size(outcome.original->getType()));
  }

  void finish(const Outcome& outcome) {
    if (outcome.is_sum) return combine(outcome, in_.address(outcome.original), outcome.storage);
    if (outcome.combiner != nullptr) {
      b_.counted(b_.index(0), shares_, {}, [&](llvm::ArrayRef<Value*> index) {
        combine(outcome, in_.address(outcome.original), place_of(outcome, index.front()));
        return ir::Values{};
      });
      return;
    }
    Value* owner = b_.sub(b_.select(b_.compare(ir::Kind::Lt, count_, shares_), count_, shares_), b_.index(1));
    if (piece_ != nullptr)
      owner = b_.binary(ir::Kind::Rem, b_.binary(ir::Kind::Div, b_.sub(count_, b_.index(1)), piece_), shares_);
    in_.copy(in_.address(outcome.original), place_of(outcome, owner), outcome.original->getType());
  }

  // Within the share, the name means the copy.
  void hide(const VarDecl& original, Value* copy) {
    copy->name = original.getName();
    in_.captures_.erase(&original);
    Value* storage = copy;
    if (original.getType()->isReferenceType()) b_.store(storage = in_.flow_.block().allocate(8, 8), copy);
    in_.variables_[&original] = storage;
  }

  void privatise(const Expr* item, const VarDecl& copy) {
    in_.declare(copy);
    hide(*variable_in(item), in_.storage_of(copy));
  }

  void make_copies() {
    for (const OMPFirstprivateClause* clause : directive_.getClausesOfKind<OMPFirstprivateClause>()) {
      for (const auto [child, copy, source] :
           llvm::zip(clause->children(), clause->private_copies(), clause->inits())) {
        const auto* item = cast<Expr>(child);
        Value* original = in_.variables_[variable_in(source)] = in_.address(item);
        if (!item->getType()->isArrayType()) {
          privatise(item, *variable_in(copy));
          continue;
        }
        Value* array = in_.allocate(in_.flow_.block(), item->getType());
        in_.copy(array, original, item->getType());
        hide(*variable_in(item), array);
      }
    }
    for (const OMPPrivateClause* clause : directive_.getClausesOfKind<OMPPrivateClause>())
      for (const auto [item, copy] : llvm::zip(clause->children(), clause->private_copies()))
        privatise(cast<Expr>(item), *variable_in(copy));
    for (const Outcome& outcome : outcomes_)
      if (outcome.copy != nullptr) privatise(outcome.original, *outcome.copy);
    for (const auto [counter, copy] : llvm::zip(directive_.counters(), directive_.private_counters()))
      privatise(counter, *variable_in(copy));
  }

  void share(Value* index) {
    const llvm::SaveAndRestore variables(in_.variables_);
    const llvm::SaveAndRestore captures(in_.captures_);
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
    in_.flow_.restate_no_jump();
    make_copies();
    if (!is_team_) {
      iterations(b_.index(0), count_);
    } else if (piece_ == nullptr) {
      Value* begin = b_.call(ir::Intrinsic::ShareBegin, {index, shares_, count_});
      iterations(begin, b_.call(ir::Intrinsic::ShareBegin, {b_.add(index, b_.index(1)), shares_, count_}));
    } else {
      Value* pieces = b_.call(ir::Intrinsic::PiecesOfShare, {index, shares_, count_, piece_});
      b_.counted(b_.index(0), pieces, {}, [&](llvm::ArrayRef<Value*> piece) {
        Value* begin = b_.call(ir::Intrinsic::PieceBegin, {index, shares_, piece.front(), piece_});
        Value* end = b_.add(begin, piece_);
        iterations(begin, b_.select(b_.compare(ir::Kind::Lt, end, count_), end, count_));
        return ir::Values{};
      });
    }
    for (const Outcome& outcome : outcomes_) {
      if (outcome.is_sum)
        combine(outcome, outcome.storage, in_.address(outcome.original));
      else
        in_.copy(place_of(outcome, index), in_.address(outcome.original), outcome.original->getType());
    }
  }

  void advance(const Induction& induction, Value* iteration) {
    const QualType type = induction.variable->getType();
    Value* steps = b_.mul(iteration, induction.step);
    in_.write(in_.place(induction.variable),
              type->isPointerType() ? b_.offset(induction.start, steps, in_.size(type->getPointeeType()))
                                    : b_.cast(b_.add(b_.widen(induction.start), steps), in_.type_of(type)));
  }

  // Clang gives the loop's variables in terms of one that counts the iterations from zero.
  void iterations(Value* begin, Value* end) {
    const llvm::SaveAndRestore next(in_.continue_, in_.flow_.new_target());
    b_.counted(begin, end, {}, [&](llvm::ArrayRef<Value*> index) {
      const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
      in_.flow_.restate_no_jump();
      const VarDecl& iteration = *variable_in(directive_.getIterationVariable());
      in_.write({in_.storage_of(iteration), iteration.getType()},
                b_.cast(index.front(), in_.type_of(iteration.getType()), /*exact=*/true));
      for (const Expr* update : directive_.updates()) in_.full_expression(update);
      for (const Induction& induction : inductions_) advance(induction, index.front());
      {
        const Flow::Scope inner(in_.flow_, Flow::Scope::Kind::Block);
        for (const Stmt* loop : loops_)
          if (const auto* range = dyn_cast<CXXForRangeStmt>(loop)) in_.statement(range->getLoopVarStmt());
        const auto* range = dyn_cast<CXXForRangeStmt>(loops_.back());
        in_.statement(range != nullptr ? range->getBody() : cast<ForStmt>(loops_.back())->getBody());
      }
      in_.flow_.land(in_.continue_);
      return ir::Values{};
    });
  }

  Lowering& in_;
  ir::Builder& b_;
  const OMPLoopDirective& directive_;
  bool is_team_;
  llvm::SmallVector<const Stmt*, 2> loops_;
  std::vector<Outcome> outcomes_;
  std::vector<Induction> inductions_;
  Value* count_ = nullptr;
  Value* shares_ = nullptr;
  Value* piece_ = nullptr;  ///< The iterations that a thread takes at a time. Null if it takes its share at once.
};

void Lowering::openmp(const Stmt& statement) {
  const auto& directive = cast<OMPExecutableDirective>(statement);
  const auto reject = [&](const llvm::Twine& what) {
    refuse("cannot differentiate " + what +
           "; use 'parallel for', with reductions of scalars, or give the function a '[[derivative_of]]' rule");
  };
  if (!isa<OMPParallelForDirective, OMPParallelForSimdDirective, OMPSimdDirective>(directive))
    return reject("'#pragma omp " + llvm::omp::getOpenMPDirectiveName(directive.getDirectiveKind()) + "'");
  for (const OMPClause* clause : directive.clauses())
    if (!is_supported(*clause))
      return reject("this OpenMP '" + llvm::omp::getOpenMPClauseName(clause->getClauseKind()) + "' clause");

  const auto& loop = cast<OMPLoopDirective>(directive);
  const Stmt* nest = loop.getInnermostCapturedStmt()->getCapturedStmt();
  for (unsigned depth = 0; depth < loop.getLoopsNumber(); ++depth) {
    nest = nest->IgnoreContainers();
    if (!isa<ForStmt, CXXForRangeStmt>(nest) || loop.dependent_counters()[depth] != nullptr)
      return reject("loops that are collapsed but are not a rectangle");
    nest = isa<ForStmt>(nest) ? cast<ForStmt>(nest)->getBody() : cast<CXXForRangeStmt>(nest)->getBody();
  }
  ParallelLoop(*this, loop).lower();
}

}  // namespace ebb::frontend
