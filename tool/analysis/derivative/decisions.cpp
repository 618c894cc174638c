#include "analysis/derivative/decisions.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr int kDeepestArm = 3;

/// What is known of values where the operands of a comparison are equal.
class Tie {
 public:
  explicit Tie(const Op& comparison)
      : left_(attached(comparison.operands[0])), right_(attached(comparison.operands[1])) {}

  bool makes_equal(const Value* a, const Value* b) const {
    return (is_operand(a) && is_operand(b)) || (is_zero(a, kDeepestArm) && is_zero(b, kDeepestArm));
  }

 private:
  bool is_operand(const Value* value) const { return attached(value) == left_ || attached(value) == right_; }

  bool is_zero(const Value* value, int depth) const {
    value = attached(value);
    if (value->equals(0) || (is_operand(value) && (left_->equals(0) || right_->equals(0)))) return true;
    const Op* op = depth > 0 ? value->op : nullptr;
    if (op == nullptr) return false;
    if (op->is(Kind::Sub)) return is_operand(op->operands[0]) && is_operand(op->operands[1]);
    const auto vanishes = [&](const Value* operand) { return is_zero(operand, depth - 1); };
    return (op->is(Kind::Neg) || op->is(Kind::Mul)) && llvm::any_of(op->operands, vanishes);
  }

  const Value* left_;
  const Value* right_;
};

// As in max(a, b), or in abs(a - b).
bool is_between_computed_values(const Op& test) {
  const auto are_computed = [](const Op& op) {
    return op.operands.size() == 2 && !op.operands[0]->is_constant() && !op.operands[1]->is_constant();
  };
  return are_computed(test) || llvm::any_of(test.operands, [&](const Value* operand) {
           const Op* difference = attached(operand)->defined_by(Kind::Sub);
           return difference != nullptr && are_computed(*difference);
         });
}

bool is_in_closure(const Uses::Use& use) {
  const Op* holder = use.block != nullptr ? use.op : use.op->parent->parent;
  return holder != nullptr && holder->is(Kind::Custom);
}

}  // namespace

bool is_continuous_choice(const Op& comparison, const Uses& uses) {
  if (!comparison.is(Kind::Lt) && !comparison.is(Kind::Le)) return false;
  const Tie tie(comparison);
  bool chooses = false;
  for (const Uses::Use& use : uses.of(comparison.result())) {
    if (use.op != nullptr && is_in_closure(use)) continue;
    if (use.block != nullptr || !use.op->is(Kind::Select)) return false;
    if (!use.op->result()->type.is_floating()) continue;
    if (!tie.makes_equal(use.op->operands[1], use.op->operands[2])) return false;
    chooses = true;
  }
  return chooses;
}

bool only_serves_derivatives(const Value* test, const Uses& uses) {
  return llvm::all_of(uses.of(test), [&](const Uses::Use& use) {
    if (use.op == nullptr) return false;
    if (use.block == nullptr && use.op->is(Kind::Select) && use.op->attributes.guard) return true;
    if (use.block == nullptr && use.op->is_pure() && only_serves_derivatives(use.op->result(), uses)) return true;
    return is_in_closure(use);
  });
}

Decisions::Decisions(Module& module, const ModRef& mod_ref) : module_(module), mod_ref_(mod_ref) {
  for (const Function* function : module.functions()) {
    const Uses uses(function->body());
    walk_forward(function->body(), [&](const Op& op) { visit(op, uses); });
  }
  deciding_ = sources_of(decided_on_);
  tying_ = sources_of(candidates_);
}

llvm::DenseSet<Decisions::Node> Decisions::sources_of(Nodes pending) const {
  llvm::DenseSet<Node> reached;
  while (!pending.empty()) {
    const Node node = pending.pop_back_val();
    if (reached.insert(node).second) pending.append(inputs_.lookup(node));
  }
  return reached;
}

// All that the caller shares is one node.
Decisions::Nodes Decisions::nodes_of(const Objects& objects) const {
  const PointsTo& points_to = mod_ref_.points_to();
  Nodes nodes;
  for (const ObjectId id : objects) nodes.push_back(&points_to[points_to[id].is_shared() ? kPlain : id]);
  return nodes;
}

void Decisions::visit(const Op& op, const Uses& uses) {
  for_each_passed(module_, op, [&](const Value* from, const Value* to) { inputs_[to].push_back(from); });
  if (calls_body(op) || op.is(Kind::Select) || op.is(Kind::If) || op.is_loop() || op.is(Kind::Contribute)) return;
  Nodes read;
  for (const auto [i, operand] : llvm::enumerate(op.operands)) {
    if (operand->type.is_floating()) read.push_back(operand);
    if (is_opaque_call(op)) read.append(nodes_of(mod_ref_.through(op, i).read.floats));
  }
  if (op.is(Kind::Load) || op.is(Kind::Copy)) read.append(nodes_of(mod_ref_.of(op).read.floats));
  if (read.empty()) return;

  if (op.is(Kind::Store) || op.is(Kind::Copy)) {
    for (const Node written : nodes_of(mod_ref_.at(op).objects())) inputs_[written].append(read);
    return;
  }
  const bool gives_float = !op.results.empty() && op.result()->type.is_floating();
  if (gives_float) inputs_[op.result()].append(read);
  if (gives_float && (!op.is(Kind::Call) || mathematics_of(op).is_continuous)) return;
  if (op.is_pure() && op.result()->type.is_bool() &&
      (is_continuous_choice(op, uses) || only_serves_derivatives(op.result(), uses))) {
    if (is_between_computed_values(op)) candidates_.append(read);
    return;
  }
  // Text carries nothing back into the function. What else is handed to a call may decide something there.
  if (!op.is(Kind::Call) || !op.attributes.callee->native->handles_text) decided_on_.append(read);
}

}  // namespace ebb::analysis
