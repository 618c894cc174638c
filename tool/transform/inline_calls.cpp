#include "transform/inline_calls.h"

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
    bind(op.results, inline_call(b_, *callee, (*this)[op.operands]));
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
