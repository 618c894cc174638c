#include "transform/tune/vector_calls.h"

#include "analysis/vectors/vector_costs.h"
#include "ir/cloner.h"
#include "ir/effects.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

Instance vector_version(const Op& call) { return {Intrinsic::VectorMath, {mathematics_of(call).in_lanes.str()}}; }

class TieKeeper : public Cloner {
 public:
  TieKeeper(Builder& builder, llvm::function_ref<bool(const Op&)> has_rival) : Cloner(builder), has_rival_(has_rival) {}

 private:
  void visit(const Op& op) override {
    if (!has_rival_(op)) return Cloner::visit(op);
    bind(op.result(), call_vector_version(b_, op, (*this)[op.operands]));
  }

  llvm::function_ref<bool(const Op&)> has_rival_;
};

}  // namespace

Value* call_vector_version(Builder& builder, const Op& call, llvm::ArrayRef<Value*> operands) {
  const Function* version = builder.program().intrinsic(vector_version(call), types_of(operands), {operands[0]->type});
  return builder.call(*version, operands, {.may_tie = call.attributes.may_tie}).front();
}

void keep_ties(Program& program, llvm::ArrayRef<Function*> functions) {
  llvm::SmallPtrSet<const Function*, 4> on_vectors;
  for (const Function* function : functions)
    walk(function->body(), [&](const Op& op) {
      if (op.attributes.may_tie && op.calls(Intrinsic::VectorMath)) on_vectors.insert(op.attributes.callee);
    });
  const auto has_rival = [&](const Op& op) {
    return op.attributes.may_tie && analysis::vector_function(op, /*vector_math=*/true) &&
           llvm::any_of(on_vectors, [&](const Function* version) {
             return version->intrinsic == vector_version(op) &&
                    version->results.front().scalar == op.result()->type.scalar;
           });
  };
  for (Function* function : functions)
    if (contains(function->body(), has_rival)) rewrite<TieKeeper>(program, *function, /*hoist=*/false, has_rival);
}

}  // namespace ebb::transform
