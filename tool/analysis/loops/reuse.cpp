#include "analysis/loops/reuse.h"

namespace ebb::analysis {
namespace {

using namespace ir;

// Past this, most elements of the span would never be read.
constexpr std::int64_t kWidestStride = 4;
constexpr std::size_t kMostSteps = 32;

// The For that runs the operation in each of its iterations. An If that only skips zeros, or chooses a version, hides
// nothing from it.
const Op* loop_round(const Op& op) {
  const Block* block = op.parent;
  const Op* enclosing = block->parent;
  for (; enclosing != nullptr && enclosing->is(Kind::If); enclosing = block->parent) {
    if (!enclosing->attributes.shortcut && !(enclosing->attributes.versioned && block == enclosing->blocks[0])) break;
    block = enclosing->parent;
  }
  return enclosing != nullptr && enclosing->is(Kind::For) ? enclosing : nullptr;
}

// Extends the span over one more loop. It stays exact if only one end moves.
bool extend(Reuse& reuse, const Op& loop) {
  const auto lower = reuse.lower.affine_in(loop);
  const auto upper = reuse.upper.affine_in(loop);
  const auto rising_lower = lower ? lower->slope.as_constant() : std::nullopt;
  const auto rising_upper = upper ? upper->slope.as_constant() : std::nullopt;
  if (!lower || !upper || !rising_lower || !rising_upper || (*rising_lower != 0 && *rising_upper != 0)) return false;
  const Polynomial first = Polynomial::of(loop.operands[0]);
  const Polynomial last = Polynomial::of(loop.operands[1]) - Polynomial(1);
  reuse.lower = lower->rest + lower->slope * (*rising_lower > 0 ? first : last);
  reuse.upper = upper->rest + upper->slope * (*rising_upper > 0 ? last : first);
  reuse.outer.push_back(&loop);
  return true;
}

// A check that throws may be what keeps a load in bounds.
bool may_stop_early(const Block& body) {
  return contains(body, [](const Op& op) { return op.may_throw() || op.parent->diverges(); });
}

bool bounds_vary(llvm::ArrayRef<const Op*> loops, const Block& body) {
  return llvm::any_of(
      loops, [&](const Op* loop) { return body.encloses(loop->operands[0]) || body.encloses(loop->operands[1]); });
}

// Adds the steps that give the value. Fails unless it follows from the indices, and from what the nest does not change.
bool add_steps(Table& table, const Value* value, llvm::function_ref<bool(const Op&, const Op&)> is_steady) {
  const Op& nest = *table.loops.back();
  if (!nest.body().encloses(value) || llvm::is_contained(table.steps, value->op)) return true;
  if (value->op == nullptr) {
    const Op* loop = value->block->parent;
    table.axes.push_back(loop);
    return value == loop->loop_index();
  }
  const Op& op = *value->op;
  const bool is_repeatable = op.is(Kind::Load) ? !op.attributes.is_volatile && is_steady(op, nest)
                                               : op.is_pure() && !value->type.is_floating();
  if (!is_repeatable || table.steps.size() > kMostSteps ||
      !llvm::all_of(op.operands, [&](const Value* operand) { return add_steps(table, operand, is_steady); }))
    return false;
  table.steps.push_back(&op);
  return true;
}

}  // namespace

Value* Reuse::is_read(Builder& builder, Map map) const {
  Value* runs = builder.compare(Kind::Lt, lower.build(builder, map), upper.build(builder, map));
  for (const Op* loop : outer)
    runs = builder.binary(Kind::And, runs, builder.compare(Kind::Lt, map(loop->operands[0]), map(loop->operands[1])));
  return runs;
}

std::optional<Reuse> find_reuse(const Op& load, llvm::function_ref<bool(const Op&)> may_repeat) {
  const Op* inner = loop_round(load);
  if (inner == nullptr || load.operands.size() > 1 || load.attributes.is_volatile) return std::nullopt;
  const auto affine = Polynomial::offset_of(load.operands[0]).affine_in(*inner);
  const std::int64_t size = load.result()->type.size();
  const std::int64_t stride = affine ? affine->slope.as_constant().value_or(0) : 0;
  if (!affine || stride < size || stride > kWidestStride * size) return std::nullopt;

  Reuse reuse{inner, {}, Polynomial::of(inner->operands[0]), Polynomial::of(inner->operands[1]), affine->rest, stride};
  for (const Op* loop = loop_round(*inner); loop != nullptr; loop = loop_round(*loop)) {
    const Block& body = loop->body();
    if (body.encloses(root_of(load.operands[0])) || reuse.rest.varies_in(body) || bounds_vary(reuse.outer, body) ||
        !may_repeat(*loop) || may_stop_early(body) || !extend(reuse, *loop))
      break;
  }
  return reuse.outer.empty() ? std::nullopt : std::optional(std::move(reuse));
}

std::optional<Table> find_table(const Op& load, llvm::function_ref<bool(const Op&, const Op&)> is_steady) {
  std::optional<Table> largest;
  llvm::SmallVector<const Op*, 4> loops;
  for (const Op* loop = loop_round(load); loop != nullptr && !bounds_vary(loops, loop->body());
       loop = loop_round(*loop)) {
    loops.push_back(loop);
    if (loops.size() == 1) continue;
    Table table{loops, {}, {}};
    if (!add_steps(table, load.result(), is_steady) || may_stop_early(loop->body())) break;
    table.axes = llvm::filter_to_vector<4>(loops, [&](const Op* each) { return llvm::is_contained(table.axes, each); });
    if (!table.axes.empty() && table.axes.back() != loop) largest = std::move(table);
  }
  return largest;
}

}  // namespace ebb::analysis
