#include "transform/linear_pullback.h"

#include "compatibility.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Finds the values of a closure that depend on its cotangent, and whether they all do so linearly.
class Linearity {
 public:
  explicit Linearity(const Block& closure) {
    dependent_.insert(closure.arguments.front());
    holds = check(closure) && llvm::all_of(closure.yields, [&](const Value* yield) { return is_linear(yield); });
  }

  bool depends(const Value* value) const { return dependent_.contains(value); }
  bool holds = false;

 private:
  bool is_linear(const Value* value) const { return depends(value) || value->is_zero(); }

  bool check(const Block& block) {
    return llvm::all_of(block.ops, [&](const Op* op) { return check(*op); });
  }

  bool check(const Op& op) {
    const auto operand = [&](unsigned i) { return op.operands[i]; };
    if (op.is(Kind::If)) {
      if (!check(*op.blocks[0]) || !check(*op.blocks[1])) return false;
      for (auto [result, yes, no] : llvm::zip_equal(op.results, op.blocks[0]->yields, op.blocks[1]->yields)) {
        if (!depends(yes) && !depends(no)) continue;
        if (!is_linear(yes) || !is_linear(no)) return false;
        dependent_.insert(result);
      }
      return true;
    }
    const auto any_depends = [&](llvm::ArrayRef<Value*> values) {
      return llvm::any_of(values, [&](const Value* value) { return depends(value); });
    };
    if (llvm::any_of(op.blocks, [&](const Block* block) { return any_depends(free_values(*block)); })) return false;
    if (!any_depends(op.operands)) return true;
    insert_range(dependent_, op.results);
    switch (op.kind) {
      case Kind::Add:
      case Kind::Sub: return is_linear(operand(0)) && is_linear(operand(1));
      case Kind::Select: return is_linear(operand(1)) && is_linear(operand(2));
      case Kind::Mul: return !depends(operand(0)) || !depends(operand(1));
      case Kind::Div: return !depends(operand(1));
      case Kind::Neg:
      case Kind::Cast: return op.result()->type.is_floating();
      default: return false;
    }
  }

  llvm::DenseSet<const Value*> dependent_;
};

class ClosureCloner : public Cloner {
 public:
  ClosureCloner(Builder& builder, const Block& closure, const Cloner& primal)
      : Cloner(builder), closure_(closure), linearity_(closure) {
    for (const Value* captured : free_values(closure)) bind(captured, primal[captured]);
  }

  /// Builds into the open block, whose argument is the cotangent. Gives the derivatives of all the inputs.
  Values run() {
    Value* cotangent = b_.block().arguments.front();
    if (linearity_.holds) return as_linear(clone_block(closure_, {cotangent}));
    const auto zeros = [&] {
      return llvm::map_to_vector<4>(closure_.yields, [&](const Value* yield) { return b_.zero(yield->type); });
    };
    Value* plain = b_.cast(cotangent, cotangent->type.primal());
    return as_linear(b_.branch(
        b_.compare(Kind::Ne, plain, b_.zero(plain->type)), [&] { return clone_block(closure_, {plain}); }, zeros));
  }

 private:
  Value* as_linear(Value* value) { return b_.cast(value, value->type.tangent()); }
  Values as_linear(llvm::ArrayRef<Value*> values) {
    return llvm::map_to_vector<4>(values, [&](Value* value) { return as_linear(value); });
  }

  void visit(const Op& op) override {
    if (!linearity_.holds) return Cloner::visit(op);
    if (llvm::none_of(op.results, [&](const Value* result) { return linearity_.depends(result); })) return partial(op);
    if (op.is(Kind::If)) {
      return bind(op.results, rebuild_branch(op, [&](const Block& arm) {
                    Values yields = clone_block(arm);
                    for (auto [yield, result] : llvm::zip_equal(yields, op.results))
                      if (linearity_.depends(result)) yield = as_linear(yield);
                    return yields;
                  }));
    }
    Values operands = (*this)[op.operands];
    if (op.is(Kind::Mul) && operands[1]->type.linear) std::swap(operands[0], operands[1]);
    const Kind kind = op.is(Kind::Mul) ? Kind::Scale : op.is(Kind::Div) ? Kind::Quotient : op.kind;
    if (kind == Kind::Add || kind == Kind::Sub || kind == Kind::Select)
      for (Value*& operand : llvm::MutableArrayRef(operands).take_back(2)) operand = as_linear(operand);
    bind(op.result(), b_.make(kind, op.result()->type.tangent(), operands));
  }

  void partial(const Op& op) {
    const auto is_outside = [&](const Value* value) { return (*this)[value]->block != &b_.block(); };
    if (op.parent != &closure_ || !op.is_pure() || op.may_throw() || !llvm::all_of(op.operands, is_outside))
      return Cloner::visit(op);
    const Builder::At beside_value(b_, b_.depth() - 1);
    Cloner::visit(op);
  }

  const Block& closure_;
  Linearity linearity_;
};

}  // namespace

Value* linearise_custom(Builder& builder, const Op& custom, const Cloner& primal, llvm::ArrayRef<Value*> tangents) {
  const Type type = custom.result()->type.tangent();
  const Site* site = builder.site;
  builder.open({type});
  const Values all = ClosureCloner(builder, custom.body(), primal).run();
  Values inputs;
  Values derivatives;
  for (auto [tangent, derivative] : llvm::zip_equal(tangents, all)) {
    if (tangent == nullptr || derivative->is_zero()) continue;
    inputs.push_back(tangent);
    derivatives.push_back(derivative);
  }
  Block* closure = builder.close(derivatives);
  builder.site = site;
  return inputs.empty() && closure->ops.empty()
             ? builder.zero(type)
             : builder.append(Kind::Pullback, {type}, inputs, {}, {closure})->result();
}

}  // namespace ebb::transform
