// Costs are in operations issued for each iteration, on a machine whose vectors hold four values.
#include "analysis/vectors/vector_costs.h"

#include "ir/access_check.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr double kLanesInVector = 4;
constexpr double kTrips = 16;
constexpr double kCall = 20;
constexpr double kDivision = 4;
// Each lane is moved on its own, which costs this much more than a scalar access.
constexpr double kStrided = 0.5;
constexpr double kGathered = 1.5;
// Entering a loop in lanes and summing across them afterwards, in operations; and what is left over, in iterations.
constexpr double kLaneSetup = 8;
constexpr double kRemainder = 1.5;
// Larger bodies gain little, and their copies cost the host compiler much.
constexpr std::size_t kLargestBody = 1500;
constexpr std::size_t kLargestInnerBodyForFourParts = 14;
constexpr std::size_t kMostAlternatedSums = 2;

// No vector instruction does.
bool divides_integers(const Op& op) {
  return (op.is(Kind::Div) || op.is(Kind::Rem)) && op.result()->type.is_integer() && !op.operands[1]->is_constant();
}

double weight(const Op& op) {
  if (op.is(Kind::Offset) || !op.blocks.empty()) return 0;
  if (op.is(Kind::Call)) return unites_lanes(op) || is_check(op) ? 1 : kCall;
  if (op.is(Kind::Div) || op.is(Kind::Quotient) || divides_integers(op)) return kDivision;
  if (op.is(Kind::Accumulate)) return 3;
  // Subscripts mostly vanish into addressing modes.
  return op.is_pure() && op.result()->type == kIndex ? 0.25 : 1;
}

std::size_t work_in(const Op& loop) {
  return llvm::count_if(loop.body().ops, [](const Op* op) { return weight(*op) >= 1; }) + 1;
}

// Elements that lie apart are moved one by one, in lanes or not.
bool moves_scattered_elements(const Op& loop, const VectorPlan& plan) {
  const auto computes = [](const Op* op) {
    return !op->blocks.empty() || (op->is_pure() && !op->is(Kind::Load) && op->result()->type.is_floating());
  };
  const auto is_scattered = [&](const Op* op) {
    return (op->is(Kind::Load) || op->is(Kind::Store)) &&
           !plan.address(op->operands[0]).is_contiguous(accessed_type(*op));
  };
  return llvm::none_of(loop.body().ops, computes) && llvm::any_of(loop.body().ops, is_scattered);
}

// An inner loop is a chain of dependent steps, so it needs several vectors in flight; but they must fit in registers.
unsigned parts_for(const VectorPlan& plan) {
  std::size_t largest = 0;
  walk(plan.loop().body(), [&](const Op& op) {
    if (!op.is_loop() || contains(op.body(), [](const Op& nested) { return nested.is_loop(); })) return;
    largest = std::max(largest, work_in(op));
  });
  return largest == 0 ? 1 : largest <= kLargestInnerBodyForFourParts ? 4 : 2;
}

}  // namespace

unsigned totals_for(const Op& loop) {
  const bool is_flat = llvm::all_of(loop.body().ops, [](const Op* op) { return op->blocks.empty(); });
  return is_flat && loop.carried().size() <= kMostAlternatedSums && work_in(loop) <= kLargestInnerBodyForFourParts ? 2
                                                                                                                   : 1;
}

std::optional<llvm::StringRef> vector_function(const Op& call, bool vector_math) {
  const Mathematics known = mathematics_of(call);
  const Type type = call.result()->type;
  // The host compiler does better with a constant exponent.
  const auto is_variable = [&](const Value* operand) {
    return operand->type == type && !(known.is_power && (operand->equals(2) || operand->equals(1)));
  };
  const bool may_round = vector_math && !call.attributes.decides;
  if (known.in_lanes.empty() || !(known.is_exact_in_lanes || may_round) || !type.is_floating() ||
      !llvm::all_of(call.operands, is_variable))
    return std::nullopt;
  return known.in_lanes;
}

VectorChoices::VectorChoices(const Function& function, bool vector_math)
    : uses_(function.body()), aliasing_(function.body()), vector_math_(vector_math) {
  scalar_cost(function.body());
}

const VectorChoice* VectorChoices::find(const Op& op) const {
  const auto found = choices_.find(&op);
  return found != choices_.end() && found->second.parts != 0 ? &found->second : nullptr;
}

llvm::StringRef VectorChoices::obstacle(const Op& loop) const {
  const auto found = choices_.find(&loop);
  if (found == choices_.end() || !found->second.plan) return "it is too large";
  return found->second.plan->obstacle().empty() ? "that would not pay" : found->second.plan->obstacle();
}

double VectorChoices::scalar_cost(const Block& block) {
  double cost = 0;
  for (const Op* op : block.ops) {
    if (op->attributes.rare) continue;
    cost += weight(*op);
    if (op->is(Kind::For))
      cost += loop_cost(*op);
    else if (op->is(Kind::Loop))
      cost += kTrips * scalar_cost(op->body());
    else if (is_shortcut(*op))
      cost += scalar_cost(*op->blocks[0]) + scalar_cost(*op->blocks[1]);
    else if (op->is(Kind::If))
      cost += 2 + (scalar_cost(*op->blocks[0]) + scalar_cost(*op->blocks[1])) / 2;
  }
  return cost;
}

double VectorChoices::loop_cost(const Op& loop) {
  // A scalar sum waits for each addition.
  const double iteration = scalar_cost(loop.body()) + (loop.carried().empty() ? 1 : 4);
  VectorChoice& choice = choices_[&loop];
  if (loop.attributes.as_written || size_of(loop.body()) > kLargestBody) return kTrips * iteration;
  choice.plan = std::make_unique<VectorPlan>(loop, uses_, aliasing_);
  if (!choice.plan->obstacle().empty()) return kTrips * iteration;

  choice.only_moves = moves_scattered_elements(loop, *choice.plan);
  if (choice.only_moves) return kTrips * iteration;

  const unsigned parts = parts_for(*choice.plan);
  const double in_lanes = kTrips * lane_cost(loop.body(), *choice.plan, parts) + kLaneSetup + kRemainder * iteration;
  const auto trips = (Polynomial::of(loop.operands[1]) - Polynomial::of(loop.operands[0])).as_constant();
  if (in_lanes >= kTrips * iteration || (trips && static_cast<double>(*trips) < kLanesInVector * parts))
    return kTrips * iteration;
  choice.parts = parts;
  return in_lanes;
}

double VectorChoices::lane_cost(const Block& block, const VectorPlan& plan, unsigned parts) const {
  double cost = 0;
  for (const Op* op : block.ops) {
    if (op->attributes.rare) continue;
    cost += lane_cost(*op, plan, parts);
    // Where lanes disagree, both arms run.
    const double times = op->is_loop() ? kTrips : op->is(Kind::OnUnwind) ? 0 : is_shortcut(*op) ? 1 : 0.75;
    for (const Block* nested : op->blocks) cost += times * lane_cost(*nested, plan, parts);
  }
  return cost;
}

double VectorChoices::lane_cost(const Op& op, const VectorPlan& plan, unsigned parts) const {
  const double lanes = kLanesInVector * parts;
  if (op.is(Kind::Load) || op.is(Kind::Store) || op.is(Kind::Accumulate)) {
    const LaneAddress address = plan.address(op.operands[0]);
    if (address.is_uniform()) return op.is(Kind::Load) ? 1 / lanes : (parts + 2 * weight(op)) / lanes;
    const bool is_whole = address.is_contiguous(accessed_type(op)) && (address.is_private || !plan.is_masked(op));
    if (is_whole || (op.is(Kind::Load) && plan.packed(op))) return weight(op) / kLanesInVector;
    if (address.is_backward(accessed_type(op)) && !plan.is_masked(op)) return (weight(op) + 1) / kLanesInVector;
    return weight(op) + (address.varying == Polynomial() ? kStrided : kGathered);
  }
  if (op.results.empty() || !plan.is_varying(op.result())) return weight(op) / lanes;
  if (divides_integers(op)) return kDivision + kGathered;
  return op.is(Kind::Call) && !vector_function(op, vector_math_) ? kCall : weight(op) / kLanesInVector;
}

}  // namespace ebb::analysis
