#include "transform/transpose/tape_plan.h"

#include "analysis/derivative/min_cut.h"
#include "analysis/memory/availability.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::transform {
namespace {

using namespace ir;

// A loop is taken to run this many times.
constexpr std::int64_t kTrips = 16;
constexpr unsigned kDeepestWeighted = 10;

bool is_on_stack_shadow(const Value* value) {
  return value->type.is_pointer() && root_of(const_cast<Value*>(value))->defined_by(Kind::ShadowLocal) != nullptr;
}

bool can_recompute(const Value& value) {
  const Op* op = value.op;
  if (op == nullptr || !op->is_pure() || op->is(Kind::Call)) return false;
  if (op->operands.empty() || !op->operands.front()->type.is_floating()) return true;
  // A decision on floating values might come out differently the second time, and a division costs more than a load.
  return value.type.is_floating() && !op->is(Kind::Div);
}

std::int64_t cost_of_saving(const Value& value, Mode mode) {
  if (is_on_stack_shadow(&value)) return analysis::MinCut::kInfinite;
  std::int64_t cost = value.type.size();
  unsigned loops = 0;
  for (const Block* block = value.block; block->parent != nullptr && !analysis::is_joint(*block, mode);
       block = block->parent->parent)
    if (block->parent->is_loop() && ++loops <= kDeepestWeighted) cost *= kTrips;
  return cost;
}

}  // namespace

bool is_linear(const Op& op) {
  const auto has_linear = [](llvm::ArrayRef<Value*> values) {
    return llvm::any_of(values, [](const Value* value) { return value->type.linear; });
  };
  return has_linear(op.operands) || has_linear(op.results) || op.attributes.shadow || op.attributes.linearised ||
         op.is(Kind::Recorded) || op.is(Kind::ShadowAllocate) || op.is(Kind::ShadowLocal);
}

llvm::ArrayRef<Value*> recomputed_from(const Op& op) {
  return llvm::ArrayRef(op.operands).drop_front(op.is(Kind::Reloadable) ? 1 : 0);
}

TapePlan::TapePlan(const Function& function, Mode mode, bool recompute) : mode_(mode) {
  find_needs(function.body());
  cut(recompute);
}

bool TapePlan::is_free(const Value* value) const {
  if (value->is_constant() || analysis::is_joint(*value->block, mode_) ||
      value->defined_by(Kind::ShadowLocal) != nullptr)
    return true;
  const Op* loop = value->op == nullptr ? value->block->parent : nullptr;
  return loop != nullptr && loop->is(Kind::For) && value == loop->loop_index();
}

void TapePlan::need(const Value* value) {
  if (!value->type.linear && !is_free(value)) needed_.push_back(value);
}

bool TapePlan::find_needs(const Block& block) {
  bool any = false;
  if (block.diverges()) return false;
  for (const Op* op : block.ops) {
    bool reversed = is_linear(*op);
    if (op->is(Kind::If) || op->is_loop())
      for (const Block* nested : op->blocks) reversed |= find_needs(*nested);
    if (!reversed) continue;
    any = true;
    reversed_.insert(op);
    if (op->is(Kind::Call) && !op->attributes.shadow) continue;
    for (const Value* operand : llvm::ArrayRef(op->operands).drop_back(op->is_loop() ? op->initial().size() : 0))
      need(operand);
    if (op->is(Kind::ShadowAllocate)) need(op->result());
    if (op->is(Kind::Pullback))
      for (const Value* captured : free_values(op->body())) need(captured);
  }
  return any;
}

void TapePlan::cut(bool recompute) {
  // Value i is the edge from node 2i to node 2i + 1.
  llvm::SetVector<const Value*> values(needed_.begin(), needed_.end());
  llvm::DenseMap<const Value*, unsigned> numbers;
  const auto number = [&](const Value* value) {
    values.insert(value);
    return numbers.try_emplace(value, numbers.size()).first->second;
  };
  analysis::MinCut graph;
  for (const Value* value : needed_) graph.add_sink(2 * number(value) + 1);
  for (std::size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    const Value* value = values[i];
    graph.add_edge(2 * number(value), 2 * number(value) + 1, cost_of_saving(*value, mode_));
    if (!can_recompute(*value) || (!recompute && !is_on_stack_shadow(value))) {
      graph.add_source(2 * number(value));
      continue;
    }
    for (const Value* operand : recomputed_from(*value->op))
      if (!is_free(operand)) graph.add_edge(2 * number(operand) + 1, 2 * number(value), analysis::MinCut::kInfinite);
  }
  const std::vector<bool> with_sink = graph.solve();
  for (const Value* value : values)
    if (!with_sink[2 * numbers[value]] && with_sink[2 * numbers[value] + 1]) saved_.insert(value);
}

}  // namespace ebb::transform
