#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// What a branch saves is passed out through each one round it, so a longer chain of `else if` is not nested.
constexpr unsigned kLongestNestedChain = 8;

const IfStmt* as_plain_if(const Stmt* statement) {
  const auto* found = dyn_cast_if_present<IfStmt>(statement);
  return found != nullptr && !found->isConstexpr() && !found->isConsteval() ? found : nullptr;
}

bool starts_long_chain(const IfStmt* link) {
  for (unsigned length = 0; link != nullptr && length < kLongestNestedChain; ++length)
    link = as_plain_if(link->getElse());
  return link != nullptr;
}

}  // namespace

struct Lowering::LoopParts {
  const Stmt* variable = nullptr;  ///< Declared in the condition.
  const Expr* condition = nullptr;
  const Stmt* element = nullptr;  ///< Of a range-based for.
  const Stmt* body = nullptr;
  const Expr* increment = nullptr;
  bool tests_last = false;
};

void Lowering::statement(const Stmt* statement) {
  if (statement == nullptr) return;
  const Position position(*this, statement->getBeginLoc());
  if (flow_.enter(labels_.within(statement))) entered_statement(*statement);
}

void Lowering::scoped_statement(const Stmt* statement) {
  const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
  this->statement(statement);
}

void Lowering::entered_statement(const Stmt& s) {
  if (const auto* expression = dyn_cast<Expr>(&s)) return full_expression(expression);
  if (const auto* declarations = dyn_cast<DeclStmt>(&s)) {
    for (const Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
      if (const auto* alias = dyn_cast<TypedefNameDecl>(declaration)) evaluate_lengths(alias->getUnderlyingType());
    }
    return;
  }
  if (isa<LabelStmt, SwitchCase>(s)) {
    flow_.land(labels_.target(&s));
    return statement(isa<LabelStmt>(s) ? cast<LabelStmt>(s).getSubStmt() : cast<SwitchCase>(s).getSubStmt());
  }
  if (const auto* attributed = dyn_cast<AttributedStmt>(&s)) return entered_statement(*attributed->getSubStmt());

  const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
  switch (s.getStmtClass()) {
    case Stmt::NullStmtClass: return;
    case Stmt::CompoundStmtClass: return sequence({cast<CompoundStmt>(s).body_begin(), cast<CompoundStmt>(s).size()});
    case Stmt::IfStmtClass: return if_statement(cast<IfStmt>(s));
    case Stmt::SwitchStmtClass: return switch_statement(cast<SwitchStmt>(s));
    case Stmt::ReturnStmtClass: return return_statement(cast<ReturnStmt>(s));
    case Stmt::CXXTryStmtClass: return try_statement(cast<CXXTryStmt>(s));
    case Stmt::GCCAsmStmtClass: return assembly(cast<GCCAsmStmt>(s));
    case Stmt::BreakStmtClass: return flow_.jump(break_);
    case Stmt::ContinueStmtClass: return flow_.jump(continue_);
    case Stmt::GotoStmtClass: return flow_.jump(labels_.target(cast<GotoStmt>(s).getLabel()->getStmt()));
    case Stmt::WhileStmtClass: {
      const auto& w = cast<WhileStmt>(s);
      return loop({.variable = w.getConditionVariableDeclStmt(), .condition = w.getCond(), .body = w.getBody()});
    }
    case Stmt::DoStmtClass:
      return loop({.condition = cast<DoStmt>(s).getCond(), .body = cast<DoStmt>(s).getBody(), .tests_last = true});
    case Stmt::ForStmtClass: {
      const auto& f = cast<ForStmt>(s);
      {
        // A jump into the body bypasses the initialiser, and a guard round it must not take in the loop.
        statement(f.getInit());
        flow_.enter(labels_.within(&s));
      }
      return loop({f.getConditionVariableDeclStmt(), f.getCond(), nullptr, f.getBody(), f.getInc()});
    }
    case Stmt::CXXForRangeStmtClass: {
      const auto& f = cast<CXXForRangeStmt>(s);
      for (const Stmt* part :
           {f.getInit(), cast<Stmt>(f.getRangeStmt()), cast<Stmt>(f.getBeginStmt()), cast<Stmt>(f.getEndStmt())})
        statement(part);
      return loop({nullptr, f.getCond(), f.getLoopVarStmt(), f.getBody(), f.getInc()});
    }
    default:
      if (s.getStmtClass() >= Stmt::firstOMPExecutableDirectiveConstant &&
          s.getStmtClass() <= Stmt::lastOMPExecutableDirectiveConstant)
        return openmp(s);
      refuse(s);
  }
}

void Lowering::sequence(llvm::ArrayRef<Stmt*> statements, bool repeats_first) {
  // A variable is in scope after a label even where a jump has bypassed its declaration.
  for (const Stmt* s : statements) {
    while (isa<SwitchCase, LabelStmt>(s))
      s = isa<LabelStmt>(s) ? cast<LabelStmt>(s)->getSubStmt() : cast<SwitchCase>(s)->getSubStmt();
    if (const auto* declarations = dyn_cast<DeclStmt>(s); declarations != nullptr && repeats_first)
      for (const Decl* declaration : declarations->decls())
        if (const auto* v = dyn_cast<VarDecl>(declaration);
            v != nullptr && v->hasLocalStorage() && !v->getType()->isVariableArrayType())
          storage_of(*v);
  }
  for (const auto [i, s] : llvm::enumerate(statements)) {
    const llvm::ArrayRef<Flow::Target> labels = labels_.revisited(s);
    if (labels.empty() || (i == 0 && !repeats_first)) {
      statement(s);
      continue;
    }
    // A goto that goes back makes a loop of the rest of the block.
    const auto rest = statements.drop_front(i);
    Flow::Targets entries;
    for (const Stmt* later : rest) llvm::append_range(entries, labels_.within(later));
    if (!flow_.enter(entries)) return;
    flow_.state.merge({false, Flow::Targets(labels)});
    b_.loop({}, [&](auto) {
      {
        const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
        sequence(rest, false);
      }
      return ir::Values{flow_.is_jumping_to(labels)};
    });
    llvm::erase_if(flow_.state.in_flight, [&](Flow::Target target) { return llvm::is_contained(labels, target); });
    return;
  }
}

void Lowering::full_expression(const Expr* expression) {
  const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
  discard(expression);
}

ir::Value* Lowering::condition(const Expr* test) {
  if (test == nullptr) return b_.boolean(true);
  const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
  return b_.cast(scalar(test), ir::kBool);
}

void Lowering::if_statement(const IfStmt& s) {
  if (s.isConsteval()) return statement(s.isNegatedConsteval() ? s.getThen() : s.getElse());
  const auto declare_variables = [&](const IfStmt& link) {
    statement(link.getInit());
    statement(link.getConditionVariableDeclStmt());
  };
  const auto test = [&](const IfStmt& link) {
    return flow_.unless_jumping([&] { return condition(link.getCond()); }, labels_.within(link.getThen()));
  };
  if (!starts_long_chain(as_plain_if(&s))) {
    declare_variables(s);
    if (const auto kept = s.getNondiscardedCase(context_)) return statement(*kept);
    return choose(test(s), [&] { scoped_statement(s.getThen()); }, [&] { scoped_statement(s.getElse()); });
  }

  // The links follow one another, and each arm jumps past the rest.
  const Flow::Target end = flow_.new_target();
  {
    const Flow::Scope chain(flow_, Flow::Scope::Kind::Block);
    const Stmt* rest = &s;
    for (const IfStmt* link = &s; link != nullptr; link = as_plain_if(rest = link->getElse())) {
      const Position position(*this, link->getBeginLoc());
      declare_variables(*link);
      if (!flow_.enter(labels_.within(link->getThen()))) continue;
      const auto arm = [&] {
        const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
        scoped_statement(link->getThen());
        if (flow_.enter({})) flow_.jump(end);
      };
      choose(test(*link), arm, [] {});
    }
    scoped_statement(rest);
  }
  flow_.land(end);
}

void Lowering::choose(Value* condition, llvm::function_ref<void()> then_arm, llvm::function_ref<void()> else_arm) {
  const Flow::State before = flow_.state;
  Flow::State after{false, {}};
  const auto arm = [&](llvm::function_ref<void()> body) {
    flow_.state = before;
    body();
    after.merge(flow_.state);
    return ir::Values{};
  };
  b_.branch(condition, [&] { return arm(then_arm); }, [&] { return arm(else_arm); });
  flow_.state = after;
}

void Lowering::switch_statement(const SwitchStmt& s) {
  const llvm::SaveAndRestore exit(break_, flow_.new_target());
  statement(s.getInit());
  statement(s.getConditionVariableDeclStmt());
  {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
    if (flow_.enter({})) {
      Value* chosen = scalar(s.getCond());
      Flow::Targets cases{break_};
      for (const SwitchCase* label = s.getSwitchCaseList(); label != nullptr; label = label->getNextSwitchCase())
        if (isa<DefaultStmt>(label)) cases.front() = labels_.target(label);
      Value* target = b_.integer(ir::kInt, cases.front());
      for (const SwitchCase* label = s.getSwitchCaseList(); label != nullptr; label = label->getNextSwitchCase()) {
        const auto* option = dyn_cast<CaseStmt>(label);
        if (option == nullptr) continue;
        Value* low = b_.cast(scalar(option->getLHS()), chosen->type);
        Value* matches =
            option->getRHS() == nullptr
                ? b_.compare(ir::Kind::Eq, chosen, low)
                : b_.binary(ir::Kind::And, b_.compare(ir::Kind::Le, low, chosen),
                            b_.compare(ir::Kind::Le, chosen, b_.cast(scalar(option->getRHS()), chosen->type)));
        target = b_.select(matches, b_.integer(ir::kInt, cases.emplace_back(labels_.target(label))), target);
      }
      flow_.jump_to(target, cases);
    }
  }
  scoped_statement(s.getBody());
  flow_.land(break_);
}

void Lowering::return_statement(const ReturnStmt& s) {
  if (Value* returned = is_returned_.lookup(s.getNRVOCandidate())) {
    b_.store(returned, b_.boolean(true));
  } else if (const Expr* value = s.getRetValue()) {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
    if (result_ != nullptr)
      initialise(result_, definition_.getReturnType(), value);
    else
      discard(value);
  }
  flow_.jump(exit_);
}

void Lowering::loop(const LoopParts& parts) {
  const llvm::SaveAndRestore exit(break_, flow_.new_target());
  const llvm::SaveAndRestore next(continue_, flow_.new_target());
  b_.loop({}, [&](auto) { return ir::Values{iteration(parts, continue_)}; });
  flow_.land(break_);
}

// Gives whether to go round again.
ir::Value* Lowering::iteration(const LoopParts& parts, Flow::Target next) {
  const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
  const llvm::ArrayRef<Flow::Target> entries = labels_.within(parts.body);
  if (flow_.state.in_flight.empty()) flow_.restate_no_jump();
  // Even a loop that is entered only by a jump starts its later iterations from the top.
  flow_.state.reachable = true;
  const Flow::State at_test = flow_.state;

  const auto body = [&](llvm::function_ref<Value*()> last) {
    const Flow::Scope outer(flow_, Flow::Scope::Kind::Block);
    {
      const Flow::Scope inner(flow_, Flow::Scope::Kind::Block);
      statement(parts.element);
      statement(parts.body);
    }
    flow_.land(next);
    return flow_.state.reachable ? flow_.unless_jumping(last, {}) : b_.boolean(false);
  };
  if (parts.tests_last) return body([&] { return condition(parts.condition); });

  statement(parts.variable);
  Value* holds = flow_.unless_jumping([&] { return condition(parts.condition); }, entries);
  const auto step = [&] {
    if (parts.increment != nullptr) full_expression(parts.increment);
    return b_.boolean(true);
  };
  Value* again =
      b_.branch(holds, [&] { return ir::Values{body(step)}; }, [&] { return ir::Values{b_.boolean(false)}; }).front();
  flow_.state.reachable = b_.known(holds) != true;
  for (const Flow::Target target : at_test.in_flight)
    if (!llvm::is_contained(entries, target)) flow_.state.merge({false, {target}});
  return again;
}

}  // namespace ebb::frontend
