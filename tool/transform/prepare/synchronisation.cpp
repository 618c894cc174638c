#include "transform/prepare/synchronisation.h"

#include "ir/cloner.h"
#include "ir/module.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/prepare/inline_calls.h"
#include "transform/prepare/phases.h"

namespace ebb::transform {
namespace {

using namespace ir;

/// As walk_forward(), but not into teams.
void walk_outside_teams(const Block& block, llvm::function_ref<void(const Op&)> visit) {
  for (const Op* op : block.ops) {
    visit(*op);
    if (op->is(Kind::If) || (op->is_loop() && !op->attributes.team))
      for (const Block* nested : op->blocks) walk_outside_teams(*nested, visit);
  }
}

bool asks_for_share(const Op& op) { return op.calls(Intrinsic::OwnShare) || op.calls(Intrinsic::OwnShares); }

// Whether it has, at any depth of calls, a directive for its caller's team.
bool is_inlined_in_team(const Function& callee) {
  llvm::SetVector<const Function*> reached;
  reached.insert(&callee);
  bool has_directive = false;
  bool is_recursive = false;
  for (std::size_t i = 0; i < reached.size(); ++i)  // NOLINT(modernize-loop-convert): the list grows
    walk_outside_teams(reached[i]->body(), [&](const Op& op) {
      has_directive |= is_barrier(op) || asks_for_share(op);
      if (!calls_body(op)) return;
      is_recursive |= op.attributes.callee == &callee;
      reached.insert(op.attributes.callee);
    });
  return has_directive && !is_recursive && !callee.is_constant;
}

void inline_directives(Program& program, Function& work) {
  llvm::DenseMap<const Function*, bool> is_inlined;
  llvm::DenseMap<const Op*, const Function*> choices;
  do {
    choices.clear();
    walk_outside_teams(work.body(), [&](const Op& op) {
      if (!calls_body(op)) return;
      const auto [known, is_new] = is_inlined.try_emplace(op.attributes.callee);
      if (is_new) known->second = is_inlined_in_team(*op.attributes.callee);
      if (known->second) choices[&op] = op.attributes.callee;
    });
  } while (inline_calls(program, work, [&](const Op& call) { return choices.lookup(&call); }));
}

/// Makes a function of a team's body. Its parameters are the share, and then the inputs.
class Outliner : public Cloner {
 public:
  using Cloner::Cloner;

  std::shared_ptr<const Body> run(const Op& team, llvm::ArrayRef<Value*> inputs) {
    bind(inputs, b_.parameters().drop_front());
    return b_.finish(clone_block(team.body(), b_.parameters().take_front()));
  }
};

/// Gives directives the share and the number of shares, which are the first two parameters. Where threads synchronise,
/// it puts a call that looks like one of unseen code, so that no access to shared memory is moved past it.
class Binder : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    const llvm::SaveAndRestore nested(is_nested_, is_nested_ || op.attributes.team);
    if (is_nested_ || !(asks_for_share(op) || synchronises(op))) return Cloner::visit(op);
    if (asks_for_share(op)) return bind(op.result(), b_.parameters()[op.calls(Intrinsic::OwnShare) ? 0 : 1]);
    Function& unseen = b_.program().add(*op.attributes.callee);
    Native native = *unseen.native;
    native.origin = Origin::Unseen;
    unseen.native = std::make_shared<Native>(std::move(native));
    b_.call(unseen, (*this)[op.operands]);
  }

  bool is_nested_ = false;
};

bool is_team_with_barrier(const Op& op) {
  bool found = false;
  if (op.attributes.team) walk_outside_teams(op.body(), [&](const Op& inner) { found |= is_barrier(inner); });
  return found;
}

class Splitter : public Cloner {
 public:
  Splitter(Builder& builder, llvm::function_ref<void(Function&)> prepare) : Cloner(builder), prepare_(prepare) {}

 private:
  void visit(const Op& op) override {
    if (!is_team_with_barrier(op)) return Cloner::visit(op);
    Program& program = b_.program();
    Values inputs = free_values(op.body());
    llvm::erase(inputs, op.operands[1]);
    inputs.insert(inputs.begin(), op.operands[1]);
    Function work{"share", types_of(inputs), {}, nullptr, nullptr};
    work.parameters.insert(work.parameters.begin(), kIndex);
    Builder builder(program, work.parameters);
    work.definition = Outliner(builder).run(op, inputs);

    inline_directives(program, work);
    rewrite<Binder>(program, work, /*hoist=*/false);
    split_teams(program, work, prepare_);
    prepare_(work);
    build_phases(b_, work.body(), (*this)[op.operands[1]], (*this)[inputs]);
  }

  llvm::function_ref<void(Function&)> prepare_;
};

class Settler : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  // A section may have had only variables, which the team now carries. Their sums are then a reduction.
  bool needs_turn(const Op& begin) const {
    const bool in_team = team_depth_.has_value();
    const auto needs = [&](const Op& op) {
      return !op.is_pure() && op.blocks.empty() && !(in_team && op.is(Kind::Load) && !op.attributes.is_volatile);
    };
    const llvm::ArrayRef<Op*> ops = begin.parent->ops;
    const llvm::ArrayRef<Op*> section =
        ops.drop_until([&](const Op* op) { return op == &begin; }).drop_front().take_until([](const Op* op) {
          return op->calls(Intrinsic::EndCritical);
        });
    return llvm::any_of(section, [&](const Op* op) { return is_or_contains(*op, needs); });
  }

  void begin_critical(const Op& op) {
    const bool excludes_other_teams = !op.operands[0]->is_zero();
    if (!needs_turn(op) || (!excludes_other_teams && !team_depth_)) return;
    const Builder::At once(b_, team_depth_.value_or(b_.depth()));
    b_.call(excludes_other_teams ? Intrinsic::RequireTurn : Intrinsic::TakeTurns, {});
  }

  void visit(const Op& op) override {
    if (op.calls(Intrinsic::BeginCritical)) return begin_critical(op);
    if (is_barrier(op) || asks_for_share(op)) b_.call(Intrinsic::RequireAlone, {});
    if (asks_for_share(op)) return bind(op.result(), b_.index(op.calls(Intrinsic::OwnShare) ? 0 : 1));
    if (synchronises(op)) return;
    const llvm::SaveAndRestore team(team_depth_, op.attributes.team ? b_.depth() + 1 : team_depth_);
    Cloner::visit(op);
  }

  std::optional<unsigned> team_depth_;  ///< Of the body of the innermost one.
};

}  // namespace

void split_teams(Program& program, Function& function, llvm::function_ref<void(Function&)> prepare) {
  if (contains(function.body(), is_team_with_barrier)) rewrite<Splitter>(program, function, /*hoist=*/false, prepare);
}

bool settle_directives(Program& program, Function& function) {
  if (!contains(function.body(), [](const Op& op) { return synchronises(op) || asks_for_share(op); })) return false;
  rewrite<Settler>(program, function, /*hoist=*/false);
  return true;
}

bool checks_for_threads(const Function& function) {
  return contains(function.body(),
                  [](const Op& op) { return op.calls(Intrinsic::RequireAlone) || op.calls(Intrinsic::RequireTurn); });
}

}  // namespace ebb::transform
