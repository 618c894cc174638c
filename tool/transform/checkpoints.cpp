#include "transform/checkpoints.h"

#include "analysis/scratch.h"
#include "analysis/timeline.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kUnknownTrips = 16;
// A loop of so few steps gains nothing from blocks.
constexpr std::int64_t kFewestSteps = 8;
constexpr std::int64_t kSmallestStep = 1024;

using Origins = llvm::SetVector<Value*>;

// The values that a pointer may be a copy of, or an offset from.
void trace(Value* pointer, Origins& seen, Origins& origins) {
  pointer = root_of(pointer);
  if (!seen.insert(pointer)) return;
  const Op* op = pointer->op != nullptr || pointer->is_constant() ? pointer->op : pointer->block->parent;
  Values sources;
  if (op != nullptr && op->is(Kind::Select))
    sources = {op->operands[1], op->operands[2]};
  else if (op != nullptr && op->is(Kind::If))
    sources = {op->blocks[0]->yields[pointer->index], op->blocks[1]->yields[pointer->index]};
  else if (op != nullptr && op->is_loop()) {
    const unsigned i = pointer->index - (pointer->op == nullptr && op->is(Kind::For) ? 1 : 0);
    sources = {op->initial()[i], op->next()[i]};
  } else if (!pointer->is_zero()) {
    origins.insert(pointer);
  }
  for (Value* source : sources) trace(source, seen, origins);
}

Origins origins_of(Value* pointer) {
  Origins seen;
  Origins origins;
  trace(pointer, seen, origins);
  return origins;
}

class Planner {
 public:
  Planner(const Op& loop, const Block& body, Mode mode) : loop_(loop), body_(body), mode_(mode), uses_(body) {}

  bool is_safe() {
    return !contains(loop_.body(), [&](const Op& op) { return !add_state(op); }) &&
           !contains(loop_.body(), [&](const Op& op) { return !is_repeatable(op); }) &&
           !contains(body_, [&](const Op& op) { return endangers(op); });
  }

  Origins state;

 private:
  bool is_inside(const Value* object) const { return object->op != nullptr && analysis::is_within(*object->op, loop_); }

  bool add_state(const Op& op) {
    Value* address = is_linear(op) || op.parent->diverges() ? nullptr : analysis::written_address(op);
    if (address == nullptr) return true;
    return llvm::all_of(origins_of(address), [&](Value* object) {
      if (is_inside(object))
        return object == root_of(address) && analysis::is_identified(object) && !object->op->is(Kind::Address);
      state.insert(object);
      const bool is_own = object->defined_by(Kind::Local) != nullptr || object->defined_by(Kind::Allocate) != nullptr;
      return is_own && !op.is(Kind::Free) && object->block->depth <= loop_.parent->depth &&
             analysis::is_joint(*object->block, mode_);
    });
  }

  bool is_repeatable(const Op& op) const {
    if (op.parent->diverges() || is_linear(op)) return !op.is(Kind::Replay) && !op.attributes.linearised;
    const auto all_uses = [&](auto test) { return llvm::all_of(uses_.of(op.result()), test); };
    if (op.is(Kind::Load) || op.is(Kind::Copy)) {
      const auto is_ours = [&](Value* object) {
        return state.contains(object) || (is_inside(object) && analysis::is_identified(object));
      };
      if (llvm::all_of(origins_of(op.operands[op.is(Kind::Copy) ? 1 : 0]), is_ours)) return !op.attributes.is_volatile;
      return op.is(Kind::Load) && all_uses([](const analysis::Uses::Use& use) {
               return use.op->is(Kind::Reloadable) && !use.op->attributes.tape;
             });
    }
    if (op.is_pure() && !op.operands.empty() && op.operands[0]->type.is_floating() && !op.result()->type.is_floating())
      return op.result()->type.is_bool() && all_uses([](const analysis::Uses::Use& use) {
               return use.op->is(Kind::Select) && use.op->result()->type.is_floating();
             });
    if (releases_shadow(op))
      return op.operands[0]->defined_by(Kind::ShadowAllocate) != nullptr && is_inside(op.operands[0]);
    if (op.is(Kind::Allocate)) return op.attributes.pooled;
    return !op.is(Kind::Call) || op.is_pure();
  }

  // Whether the operation may end or expose the state early, or may keep something on the tape that a replay
  // overwrites.
  bool endangers(const Op& op) const {
    const auto is_state = [&](Value* pointer) {
      return pointer->type.is_pointer() &&
             llvm::any_of(origins_of(pointer), [&](Value* object) { return state.contains(object); });
    };
    const Op* holder = op.parent->parent;
    if (op.is(Kind::Free))
      return is_state(op.operands[0]) && !analysis::is_joint(*op.parent, mode_) && !holder->is(Kind::OnUnwind);
    if (op.is(Kind::Store)) return is_state(op.operands[1]);
    const auto is_at_risk = [&](Value* operand) {
      return is_state(operand) || operand->defined_by(Kind::TapeAllocate) != nullptr;
    };
    return op.is(Kind::Replay) || op.attributes.linearised ||
           (op.is(Kind::Call) && llvm::any_of(op.operands, is_at_risk));
  }

  const Op& loop_;
  const Block& body_;
  Mode mode_;
  analysis::Uses uses_;
};

Polynomial tape_of(const Block& block, const Op& loop, const TapePlan& plan) {
  const auto if_invariant = [&](const Polynomial& polynomial) {
    return polynomial.varies_in(loop.body()) ? Polynomial(kUnknownTrips) : polynomial;
  };
  Polynomial bytes;
  const auto add_saved = [&](llvm::ArrayRef<Value*> values) {
    for (const Value* value : values)
      if (plan.is_saved(value)) bytes = bytes + Polynomial(value->type.size());
  };
  add_saved(block.arguments);
  for (const Op* op : block.ops) {
    add_saved(op->results);
    if (op->is(Kind::TapeAllocate) || op->is(Kind::ShadowAllocate))
      bytes = bytes + if_invariant(Polynomial::of(op->operands[0]));
    Polynomial trips(op->is(Kind::Loop) ? kUnknownTrips : 1);
    if (op->is(Kind::For)) {
      const Polynomial upper = Polynomial::of(op->operands[1]);
      const Polynomial lower = Polynomial::of(op->operands[0]);
      trips = if_invariant(lower.varies_in(loop.body()) ? upper : upper - lower);
    }
    if (op->is(Kind::If) || op->is_loop())
      for (const Block* nested : op->blocks) bytes = bytes + trips * tape_of(*nested, loop, plan);
  }
  return bytes;
}

}  // namespace

std::optional<Checkpoints> plan_checkpoints(const Op& loop, const TapePlan& plan, Mode mode) {
  const Block* body = loop.parent;
  while (body->parent != nullptr && !body->parent->is_loop()) body = body->parent->parent;
  const auto steps = (Polynomial::of(loop.operands[1]) - Polynomial::of(loop.operands[0])).as_constant();
  if (!analysis::is_joint(*loop.parent, mode) || body->parent != nullptr || loop.attributes.descending ||
      !plan.needs_reversing(loop) || steps.value_or(kFewestSteps) < kFewestSteps ||
      !contains(loop.body(), [](const Op& op) { return op.is_loop(); }))
    return std::nullopt;
  // A step that saves no array has a tape that the cache holds, or that streams through it at little cost.
  const Polynomial tape = tape_of(loop.body(), loop, plan);
  Planner planner(loop, *body, mode);
  if (tape.as_constant().value_or(INT64_MAX) < kSmallestStep || !planner.is_safe()) return std::nullopt;
  return Checkpoints{Values(planner.state.getArrayRef()), tape};
}

}  // namespace ebb::transform
