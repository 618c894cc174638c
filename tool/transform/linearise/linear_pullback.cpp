#include "transform/linearise/linear_pullback.h"

#include "compatibility.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Finds the values of a closure that depend on its arguments, and whether they all do so linearly.
class Linearity {
 public:
  explicit Linearity(const Block& closure) {
    insert_range(dependent_, closure.arguments);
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
  /// Partial derivatives go to the block at depth `home`.
  ClosureCloner(Builder& builder, const Block& closure, const Cloner& primal, unsigned home)
      : Cloner(builder), closure_(closure), linearity_(closure), home_(home) {
    for (const Value* captured : free_values(closure)) bind(captured, primal[captured]);
  }

  /// Takes linear values, and gives those that the closure yields.
  Values run(llvm::ArrayRef<Value*> arguments, bool is_nested) {
    if (linearity_.holds) return as_linear(clone_block(closure_, arguments));
    const auto zeros = [&] {
      return llvm::map_to_vector<4>(closure_.yields, [&](const Value* yield) { return b_.zero(yield->type); });
    };
    // An argument that is zero may have an outer derivative that is not.
    Value* is_needed = b_.boolean(is_nested);
    Values plain;
    for (Value* argument : arguments) {
      plain.push_back(b_.cast(argument, argument->type.primal()));
      is_needed = b_.binary(Kind::Or, is_needed, b_.compare(Kind::Ne, plain.back(), b_.zero(plain.back()->type)));
    }
    return as_linear(b_.branch(is_needed, [&] { return clone_block(closure_, plain); }, zeros));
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
    const Builder::At beside_value(b_, home_);
    Cloner::visit(op);
  }

  const Block& closure_;
  Linearity linearity_;
  unsigned home_;
};

Value* apply_differential(Builder& b, const Op& custom, const Cloner& primal, llvm::ArrayRef<Value*> tangents,
                          bool is_nested) {
  Values arguments;
  for (auto [tangent, parameter] : llvm::zip_equal(tangents, custom.body().arguments))
    arguments.push_back(tangent != nullptr ? tangent : b.zero(parameter->type.tangent()));
  return ClosureCloner(b, custom.body(), primal, b.depth()).run(arguments, is_nested).front();
}

// Each result of a linear pullback is its argument times a number, and so it takes that input's tangent to its share.
Value* apply_transposed(Builder& b, const Op& custom, const Cloner& primal, llvm::ArrayRef<Value*> tangents) {
  const Type type = custom.result()->type.tangent();
  Value* sum = b.zero(type);
  for (const auto [i, tangent] : llvm::enumerate(tangents)) {
    if (tangent == nullptr) continue;
    Value* share = ClosureCloner(b, custom.body(), primal, b.depth()).run(b.cast(tangent, type), false)[i];
    sum = b.add(sum, b.cast(share, type));
  }
  return sum;
}

}  // namespace

bool has_linear_closure(const Op& custom) { return Linearity(custom.body()).holds; }

Value* linearise_custom(Builder& builder, const Op& custom, const Cloner& primal, llvm::ArrayRef<Value*> tangents,
                        const Form& form) {
  if (custom.attributes.differential) return apply_differential(builder, custom, primal, tangents, form.is_nested);
  if (form.direction == Direction::Forward) return apply_transposed(builder, custom, primal, tangents);
  const Type type = custom.result()->type.tangent();
  const Site* site = builder.site;
  const unsigned home = builder.depth();
  Value* cotangent = builder.open({type})->arguments.front();
  const Values all = ClosureCloner(builder, custom.body(), primal, home).run(cotangent, form.is_nested);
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
