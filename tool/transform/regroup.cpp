#include "transform/regroup.h"

#include "analysis/sums.h"
#include "ir/cloner.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Whether a comparison only chooses the lesser or the greater of its operands, or says which that was.
bool only_chooses(const Op& comparison, const analysis::Uses& uses) {
  const auto is_operand = [&](const Value* arm) {
    return llvm::any_of(comparison.operands, [&](const Value* operand) { return attached(operand) == attached(arm); });
  };
  bool chooses = false;
  for (const analysis::Uses::Use& use : uses.of(comparison.result())) {
    if (use.block != nullptr || !use.op->is(Kind::Select)) return false;
    const bool is_extreme = is_operand(use.op->operands[1]) && is_operand(use.op->operands[2]);
    if (!is_extreme && use.op->result()->type.is_floating()) return false;
    chooses = chooses || is_extreme;
  }
  return chooses;
}

// Whether a comparison only tells a pullback which side of a kink it is on.
bool only_serves_pullbacks(const Value* test, const analysis::Uses& uses) {
  return llvm::all_of(uses.of(test), [&](const analysis::Uses::Use& use) {
    if (use.op == nullptr) return false;
    if (use.block == nullptr && use.op->is_pure() && only_serves_pullbacks(use.op->result(), uses)) return true;
    const Op* holder = use.block != nullptr ? use.op : use.op->parent->parent;
    return holder != nullptr && holder->is(Kind::Custom);
  });
}

// The floating values and the objects from which a decision can be reached.
class Decisive {
 public:
  Decisive(Module& module, const analysis::PointsTo& points_to) : module_(module), points_to_(points_to) {
    for (const Function* function : module.functions()) {
      const analysis::Uses uses(function->body());
      walk_forward(function->body(), [&](const Op& op) { visit(op, uses); });
    }
    while (!pending_.empty()) {
      const void* node = pending_.pop_back_val();
      if (reached_.insert(node).second) pending_.append(inputs_.lookup(node));
    }
  }

  bool contains(const Value* value) const { return reached_.contains(value); }

 private:
  // All that the caller shares is one node.
  const void* node(analysis::ObjectId id) const {
    return &points_to_[points_to_[id].is_shared() ? analysis::kPlain : id];
  }

  void visit(const Op& op, const analysis::Uses& uses) {
    for_each_passed(module_, op, [&](const Value* from, const Value* to) { inputs_[to].push_back(from); });
    if (calls_body(op) || op.is(Kind::Select) || op.is(Kind::If) || op.is_loop()) return;
    llvm::SmallVector<const void*, 4> read;
    for (const auto [i, operand] : llvm::enumerate(op.operands)) {
      if (operand->type.is_floating()) read.push_back(operand);
      const bool is_loaded = op.is(Kind::Load) && (op.result()->type.is_floating() || op.attributes.raw_bits);
      if (is_loaded || (op.is(Kind::Copy) && i == 1))
        for (const analysis::ObjectId id : points_to_.objects(operand)) read.push_back(node(id));
      if (analysis::is_opaque_call(op) && op.attributes.callee->native->parameters[i].reads_floats)
        for (const analysis::ObjectId id : points_to_.reached(op, i).all()) read.push_back(node(id));
    }
    if (op.is(Kind::Store) || op.is(Kind::Copy)) {
      for (const analysis::ObjectId id : points_to_.objects(op.operands[0])) inputs_[node(id)].append(read);
    } else if (!op.results.empty() && op.result()->type.is_floating() && (!op.is(Kind::Call) || op.is_pure())) {
      inputs_[op.result()].append(read);
    } else if (op.is_pure() && !read.empty() && op.result()->type.is_bool()) {
      if (!only_chooses(op, uses) && !only_serves_pullbacks(op.result(), uses)) pending_.append(read);
    } else if (!op.is(Kind::Contribute) && !(op.is(Kind::Call) && op.attributes.callee->native->handles_text)) {
      pending_.append(read);
    }
  }

  Module& module_;
  const analysis::PointsTo& points_to_;
  llvm::DenseMap<const void*, llvm::SmallVector<const void*, 2>> inputs_;
  llvm::SmallVector<const void*, 16> pending_;
  llvm::DenseSet<const void*> reached_;
};

class Marker : public Cloner {
 public:
  Marker(Builder& builder, const Decisive& decisive) : Cloner(builder), decisive_(decisive) {}

 private:
  void visit(const Op& op) override {
    const auto is_decisive = [&](const Value* result) {
      return result->type.is_floating() && decisive_.contains(result);
    };
    if (!op.is(Kind::For) || llvm::any_of(op.results, is_decisive)) return Cloner::visit(op);
    Op marked = op;
    marked.attributes.regroupable = true;
    Cloner::visit(marked);
  }

  const Decisive& decisive_;
};

}  // namespace

void mark_regroupable_sums(Module& module, const analysis::PointsTo& points_to) {
  const Decisive decisive(module, points_to);
  // The old bodies must outlive the analysis that points into them.
  std::vector<std::shared_ptr<const Body>> old;
  for (Function* function : module.functions()) {
    old.push_back(function->definition);
    rewrite<Marker>(module.program(), *function, /*hoist=*/false, decisive);
  }
}

}  // namespace ebb::transform
