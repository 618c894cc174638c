#include "frontend/lower/openmp.h"

#include "frontend/libraries.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

bool is_supported(const OMPClause& clause) {
  // A thread that reads atomically may be waiting for another, which cannot run until its turn comes.
  return is_supported_sharing(clause).value_or(
      isa<OMPSharedClause, OMPDefaultClause, OMPScheduleClause, OMPCollapseClause, OMPIfClause, OMPNumThreadsClause,
          OMPProcBindClause, OMPOrderClause, OMPSafelenClause, OMPSimdlenClause, OMPAlignedClause, OMPNowaitClause,
          OMPHintClause, OMPUpdateClause, OMPWriteClause, OMPCaptureClause, OMPCompareClause, OMPSeqCstClause,
          OMPRelaxedClause>(clause));
}

bool is_supported(const OMPExecutableDirective& directive) {
  return isa<OMPParallelDirective, OMPParallelForDirective, OMPParallelForSimdDirective, OMPParallelSectionsDirective,
             OMPForDirective, OMPForSimdDirective, OMPSimdDirective, OMPSectionsDirective, OMPSingleDirective,
             OMPMasterDirective, OMPMaskedDirective, OMPBarrierDirective, OMPCriticalDirective, OMPAtomicDirective>(
      directive);
}

bool is_rectangle(const OMPLoopDirective& loop) {
  const Stmt* nest = loop.getInnermostCapturedStmt()->getCapturedStmt();
  for (unsigned depth = 0; depth < loop.getLoopsNumber(); ++depth) {
    nest = nest->IgnoreContainers();
    if (!isa<ForStmt, CXXForRangeStmt>(nest) || loop.dependent_counters()[depth] != nullptr) return false;
    nest = isa<ForStmt>(nest) ? cast<ForStmt>(nest)->getBody() : cast<CXXForRangeStmt>(nest)->getBody();
  }
  return true;
}

}  // namespace

void Lowering::Directive::lower() {
  for (const OMPClause* clause : directive_.clauses())
    if (const auto* prepared = OMPClauseWithPreInit::get(clause)) prepare(prepared->getPreInitStmt());
  const auto block = [&] { structured_block(); };
  if (isa<OMPBarrierDirective>(directive_)) return barrier();
  if (isa<OMPCriticalDirective, OMPAtomicDirective>(directive_)) return critical(true, block);
  if (isa<OMPLoopDirective>(directive_)) {
    loop();
  } else if (isa<OMPSectionsDirective, OMPParallelSectionsDirective>(directive_)) {
    sections();
  } else {
    count_shares();
    in_each_share([&] { makes_team() ? block() : in_share(b_.index(0), block); });
  }
  // All the threads come here, so it does no harm to wait in spite of `nowait`.
  if (isOpenMPWorksharingDirective(directive_.getDirectiveKind()) && !makes_team()) barrier();
}

void Lowering::Directive::prepare(const Stmt* statements) {
  if (const auto* several = dyn_cast_if_present<CompoundStmt>(statements))
    llvm::for_each(several->body(), [&](const Stmt* each) { prepare(each); });
  else
    in_.statement(statements);
}

ir::Value* Lowering::Directive::number(const Expr* expression) {
  const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::FullExpression);
  return b_.widen(expression->isGLValue() ? in_.read(in_.place(expression)) : in_.scalar(expression));
}

void Lowering::Directive::count_shares() {
  if (!makes_team()) {
    shares_ = is_only_simd() ? b_.index(1) : b_.call(ir::Intrinsic::OwnShares, {});
    return;
  }
  const auto* threads = directive_.getSingleClause<OMPNumThreadsClause>();
  Value* wanted = threads != nullptr ? number(threads->getNumThreads()) : b_.index(0);
  for (const OMPIfClause* clause : directive_.getClausesOfKind<OMPIfClause>())
    if (clause->getNameModifier() != llvm::omp::OMPD_simd)
      wanted = b_.select(in_.condition(clause->getCondition()), wanted, b_.index(1));
  shares_ = b_.call(ir::Intrinsic::TeamSize, {wanted});
  shares_->name = "shares";
}

void Lowering::Directive::in_each_share(Body body) {
  find_outcomes();
  const auto run = [&](Value* share) {
    const llvm::SaveAndRestore variables(in_.variables_);
    const llvm::SaveAndRestore captures(in_.captures_);
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::Block);
    share_ = share;
    in_.flow_.restate_no_jump();
    make_copies();
    body();
    combine_copies();
  };
  if (!makes_team()) return run(is_only_simd() ? b_.index(0) : b_.call(ir::Intrinsic::OwnShare, {}));
  const auto share = [&](llvm::ArrayRef<Value*> index) {
    const llvm::SaveAndRestore team(in_.team_, {index.front(), shares_});
    // The directives in a region, and in what it calls, are looked for in a team that has a barrier.
    if (isa<OMPParallelDirective>(directive_)) barrier();
    run(index.front());
    return ir::Values{};
  };
  b_.counted(b_.index(0), shares_, {}, share, {.team = true});
  for (const Outcome& outcome : outcomes_)
    if (outcome.total != nullptr) combine(outcome, outcome.original, outcome.total);
}

void Lowering::Directive::in_share(Value* share, Body body) {
  in_.choose(b_.compare(ir::Kind::Eq, share_, share), body, [] {});
}

// No jump leaves it. One that never ends leaves what follows unreached, which does no harm.
void Lowering::Directive::structured_block() {
  const llvm::SaveAndRestore state(in_.flow_.state);
  in_.scoped_statement(directive_.getRawStmt());
}

void Lowering::Directive::sections() {
  const auto* all = cast<CompoundStmt>(directive_.getRawStmt());
  const auto owner = [&](std::size_t number) {
    return b_.binary(ir::Kind::Rem, b_.index(static_cast<std::int64_t>(number)), shares_);
  };
  count_shares();
  last_share_ = owner(all->size() - 1);
  in_each_share([&] {
    for (const auto [i, statement] : llvm::enumerate(all->body())) {
      const auto* section = dyn_cast<OMPSectionDirective>(statement);
      const Stmt* block = section != nullptr ? section->getRawStmt() : statement;
      in_share(owner(i), [&] { in_.scoped_statement(block); });
    }
  });
}

void Lowering::Directive::critical(bool excludes_other_teams, Body body) {
  b_.call(ir::Intrinsic::BeginCritical, {b_.boolean(excludes_other_teams)});
  body();
  b_.call(ir::Intrinsic::EndCritical, {});
}

void Lowering::openmp(const Stmt& statement) {
  const auto& directive = cast<OMPExecutableDirective>(statement);
  const auto reject = [&](const llvm::Twine& what) {
    refuse("cannot differentiate " + what +
           "; share out the work with 'for' or 'sections', or give the function a '[[derivative_of]]' rule");
  };
  if (!is_supported(directive))
    return reject("'#pragma omp " + llvm::omp::getOpenMPDirectiveName(directive.getDirectiveKind()) + "'");
  for (const OMPClause* clause : directive.clauses())
    if (!is_supported(*clause))
      return reject("this OpenMP '" + llvm::omp::getOpenMPClauseName(clause->getClauseKind()) + "' clause");
  if (const auto* loop = dyn_cast<OMPLoopDirective>(&directive); loop != nullptr && !is_rectangle(*loop))
    return reject("loops that are collapsed but are not a rectangle");
  Directive(*this, directive).lower();
}

ir::Value* Lowering::thread_call(const FunctionDecl& callee) {
  if (context_.getLangOpts().OpenMP == 0 || !callee.isExternC() || callee.getIdentifier() == nullptr) return nullptr;
  const llvm::StringRef name = callee.getName();
  if (has_trait(name, Trait::TakesLock)) b_.call(ir::Intrinsic::TakeTurns, {});
  Value* known = name == "omp_get_thread_num" ? team_.share : name == "omp_get_num_threads" ? team_.shares : nullptr;
  return known != nullptr ? b_.cast(known, ir::kInt, /*exact=*/true) : nullptr;
}

}  // namespace ebb::frontend
