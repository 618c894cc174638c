#include "analysis/loops/teams.h"

#include "analysis/memory/points_to.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kMostCorners = 16;

bool is_search(const Op& op) { return op.calls(Intrinsic::Find); }

// What an iteration stores, no other thread uses.
bool is_also_stored(const Op& load, const Op& team, const Uses& uses) {
  return llvm::any_of(uses.of(load.operands[0]), [&](const Uses::Use& use) {
    return use.block == nullptr && use.op->is(Kind::Store) && use.index == 0 && is_within(*use.op, team) &&
           use.op->parent->encloses(load.result());
  });
}

// A private copy is added up as an array, which the members of packed classes do not make.
bool may_be_out_of_line(const Op& access) {
  if (!access.is(Kind::Load) || !access.attributes.punned) return false;
  const Polynomial offset = Polynomial::offset_of(access.operands[0]);
  return llvm::any_of(offset.terms(), [size = std::int64_t{accessed_type(access).size()}](
                                          const Polynomial::Term& term) { return term.coefficient % size != 0; });
}

// Of the array that the floating values could be elements of.
std::optional<Type> only_type_of(const Layout& layout) {
  const auto is_like_first = [&](const Layout::Run& run) {
    return run.type == layout.runs.front().type && run.offset % run.type.size() == 0 &&
           layout.stride % run.type.size() == 0;
  };
  return llvm::all_of(layout.runs, is_like_first) ? std::optional(layout.runs.front().type) : std::nullopt;
}

using Test = llvm::function_ref<bool(const Op&)>;

/// As is_or_contains(), and in all that is called too. The ways to an abort are left out.
bool may_run(const Op& outer, Test test, llvm::DenseSet<const Function*>& seen) {
  return is_or_contains(outer, [&](const Op& op) {
    if (op.is_pure() || op.parent->diverges()) return false;
    if (!calls_body(op)) return test(op);
    return seen.insert(op.attributes.callee).second &&
           llvm::any_of(op.attributes.callee->body().ops, [&](const Op* inner) { return may_run(*inner, test, seen); });
  });
}

bool may_run(const Op& op, Test test) {
  llvm::DenseSet<const Function*> seen;
  return may_run(op, test, seen);
}

bool may_take_lock(const Op& op) {
  return op.calls(Intrinsic::TakeTurns) || (is_opaque_call(op) && writes_of(op) == Writes::Anything);
}

bool writes_tangents(const Op& op) {
  return op.attributes.shadow ? op.is(Kind::Copy) || op.is(Kind::Fill)
                              : op.is(Kind::Store) && op.operands[1]->type.linear;
}

// Whether shared tangents are written between a call that may leave a lock taken and one that may give it back.
bool may_write_under_lock(const Op& team) {
  bool is_locked = false;
  bool has_written = false;
  bool is_unlocked = false;
  walk_forward(team.body(), [&](const Op& op) {
    if (writes_tangents(op)) {
      Value* root = root_of(op.operands[0]);
      has_written |= is_locked && !(team.body().encloses(root) && is_own_object(root));
    } else if (has_effects(op) && !op.attributes.callee->intrinsic) {
      is_unlocked |= has_written;
      is_locked = is_locked || may_run(op, may_take_lock);
    }
  });
  return is_unlocked;
}

// The other shares learn that an object has ended only when the loop does. Until then, they would take memory that
// unseen code has put in its place for the object.
bool may_mistake_memory(const Op& team) {
  return may_run(team,
                 [](const Op& op) { return op.calls(Intrinsic::CellToRead) || op.calls(Intrinsic::CellToWrite); }) &&
         may_run(team, [](const Op& op) { return op.calls(Intrinsic::Forget) || op.calls(Intrinsic::Release); }) &&
         may_run(team, [](const Op& op) { return is_opaque_call(op) && writes_of(op) == Writes::Anything; });
}

llvm::StringRef obstacle_in(const Op& op) {
  if (op.calls(Intrinsic::Touch)) return {};
  if (op.attributes.kept != Kept::No)
    return "it makes or frees objects that the checkpoints of a loop round it must hold";
  if (op.calls(Intrinsic::TakeTurns) || op.calls(Intrinsic::RequireTurn))
    return "it writes memory in a critical section, atomically or under a lock";
  if (inner_call(op) != InnerCall::None) return "it is part of a derivative within a derivative";
  if (!op.is(Kind::Call) || op.is_pure() || calls_body(op)) return {};
  const Native* native = op.attributes.callee->native.get();
  if (native == nullptr) return "it calls a function that another file differentiates";
  if (native->origin == Origin::Runtime && !op.attributes.callee->intrinsic.has(kInTeam))
    return "it calls a rule that is not for scalars, or copies or clears whole objects whose derivatives are looked up "
           "by address";
  return {};
}

}  // namespace

bool may_observe_thread(const Op& op) {
  return may_run(op, [](const Op& inner) {
    if (!inner.is(Kind::Call)) return inner.is(Kind::Address);
    const Function& callee = *inner.attributes.callee;
    if (callee.intrinsic)
      return llvm::is_contained({Intrinsic::TeamSize, Intrinsic::OwnShare, Intrinsic::Barrier, Intrinsic::RequireAlone},
                                callee.intrinsic.id);
    return !callee.native || callee.native->origin != Origin::Runtime;
  });
}

TeamPlan::TeamPlan(const Op& team, const Uses& uses, Aliasing& aliasing, bool is_transposed)
    : team_(team), uses_(uses), aliasing_(aliasing), is_transposed_(is_transposed) {
  for (const auto [i, carried] : llvm::enumerate(team.carried()))
    if (carried->type.is_pointer() || !is_running_sum(team, i, carried, uses))
      obstacle_ = "its threads write to one variable";
  if (is_transposed && may_write_under_lock(team))
    obstacle_ = "it writes active values after a call that may take a lock";
  if (may_mistake_memory(team)) obstacle_ = "it frees active objects, and calls a function that Ebb cannot see";
  check(team.body());
  // No copy will do for a share that may read any element of an array that it writes.
  const auto is_updated = [&](const SharedShadow& read) {
    return read.read && !read.is_bounded &&
           llvm::any_of(shadows_, [&](const SharedShadow& other) { return other.root == read.root && !other.read; });
  };
  const bool reads = llvm::any_of(shadows_, [](const SharedShadow& shadow) { return shadow.read.has_value(); });
  adds_later_ |= (reads && writes_anywhere_) || llvm::any_of(shadows_, is_updated);
  if (adds_later_ || !reads) shadows_.clear();
}

void TeamPlan::check(const Block& work) {
  walk_forward(work, [&](const Op& op) {
    if (!obstacle_.empty() || op.parent->diverges()) return;
    obstacle_ = obstacle_in(op);
    if (&work != &team_.body() && (op.attributes.team || op.attributes.checkpointed))
      obstacle_ = "it calls a function that has a parallel loop of its own, or takes checkpoints";
    if (is_transposed_) note_access(op, work);
    if (calls_body(op) && op.attributes.linearised && callees_.insert(op.attributes.callee).second)
      check(op.attributes.callee->body());
  });
}

void TeamPlan::note_access(const Op& op, const Block& work) {
  const auto note = [&](Value* address, std::optional<Type> read) {
    Value* root = root_of(address);
    if (work.encloses(root) && is_own_object(root)) return;
    if (&work == &team_.body() && is_known_early(root) && !(read && may_be_out_of_line(op)))
      return add(op, address, read);
    (read ? adds_later_ : writes_anywhere_) = true;
  };
  if (op.is(Kind::Load) && op.result()->type.linear) {
    if (!is_also_stored(op, team_, uses_)) note(op.operands[0], op.result()->type.primal());
  } else if (writes_tangents(op)) {
    note(op.operands[0], std::nullopt);
    if (!op.is(Kind::Copy)) return;
    const auto type = only_type_of(*op.attributes.layout);
    if (type) note(op.operands[1], type);
    adds_later_ |= !type;
  }
}

bool TeamPlan::is_known_early(const Value* value) const {
  if (!team_.body().encloses(value) || value == team_.loop_index()) return true;
  const Op* op = value->op;
  if (op == nullptr) return false;
  const bool is_steady_load = op->is(Kind::Load) && !op->attributes.is_volatile && !aliasing_.may_clobber(team_, *op);
  const bool always_runs = op->parent == &team_.body();
  return (always_runs ? op->is_pure() || is_search(*op) || is_steady_load : is_speculatable(*op)) &&
         llvm::all_of(op->operands, [&](const Value* operand) { return is_known_early(operand); });
}

void TeamPlan::add(const Op& access, Value* address, std::optional<Type> read) {
  Value* root = root_of(address);
  auto shadow =
      llvm::find_if(shadows_, [&](const SharedShadow& known) { return known.root == root && known.read == read; });
  if (shadow == shadows_.end()) shadow = shadows_.insert(shadow, {root, read});
  shadow->accesses.push_back(&access);
  const Polynomial first = Polynomial::offset_of(address);
  const bool is_scalar = access.is(Kind::Load) || access.is(Kind::Store);
  bound(*shadow, access, first);
  bound(*shadow, access,
        first + (is_scalar ? Polynomial(accessed_type(access).size()) : Polynomial::of(access.operands[2])));
  if (!shadow->is_bounded) shadow->extremes.clear();
}

// An offset that is affine in each index is least, and greatest, at a corner of the loop nest.
void TeamPlan::bound(SharedShadow& shadow, const Op& access, const Polynomial& offset) const {
  std::vector<Polynomial> corners{offset};
  for (const Op* loop = access.parent->parent; loop != &team_; loop = loop->parent->parent) {
    if (!loop->is(Kind::For) || corners.size() > kMostCorners) continue;
    for (const Polynomial& corner : std::exchange(corners, {})) {
      const auto affine = corner.varies_in(loop->body()) ? corner.affine_in(*loop) : std::nullopt;
      corners.push_back(affine ? affine->slope * Polynomial::of(loop->operands[0]) + affine->rest : corner);
      if (affine) corners.push_back(affine->slope * (Polynomial::of(loop->operands[1]) - Polynomial(1)) + affine->rest);
    }
  }
  for (const Polynomial& corner : corners) {
    std::int64_t constant = 0;
    for (const Polynomial::Term& term : corner.terms()) {
      if (term.factors.empty()) constant = term.coefficient;
      shadow.is_bounded &= llvm::all_of(term.factors, [&](const Value* factor) { return is_known_early(factor); });
    }
    const Polynomial start = corner - Polynomial(constant);
    const auto known = llvm::find_if(shadow.extremes, [&](const auto& extreme) { return extreme.start == start; });
    if (known == shadow.extremes.end())
      shadow.extremes.push_back({start, constant, constant});
    else
      *known = {start, std::min(known->least, constant), std::max(known->most, constant)};
  }
}

}  // namespace ebb::analysis
