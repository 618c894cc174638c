#include "transform/prepare/inline_calls.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;
using Choices = llvm::DenseMap<const Op*, const Function*>;

class Expander : public Cloner {
 public:
  Expander(Builder& builder, const Choices& choices) : Cloner(builder), choices_(choices) {}

 private:
  void visit(const Op& op) override {
    const Function* callee = choices_.lookup(&op);
    if (callee == nullptr) return Cloner::visit(op);
    const unsigned first_new = b_.program().next_order();
    const Values results = inline_call(b_, *callee, (*this)[op.operands]);
    // What the caller calls a value says more than what the callee does.
    for (auto [result, original] : llvm::zip_equal(results, op.results)) {
      Value* named = result->defined_by(Kind::Custom) != nullptr ? result->op->operands[0] : result;
      for (Value* value : {result, named})
        if (value->order > first_new) value->name = original->name;
    }
    bind(op.results, results);
  }

  const Choices& choices_;
};

}  // namespace

bool inline_calls(Program& program, Function& function, llvm::function_ref<const Function*(const Op&)> choose) {
  Choices choices;
  walk(function.body(), [&](const Op& op) {
    if (const Function* callee = op.is(Kind::Call) ? choose(op) : nullptr) choices[&op] = callee;
  });
  if (!choices.empty()) rewrite<Expander>(program, function, /*hoist=*/false, choices);
  return !choices.empty();
}

}  // namespace ebb::transform
