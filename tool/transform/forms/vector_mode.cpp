#include "transform/forms/vector_mode.h"

#include "transform/forms/retyper.h"

namespace ebb::transform {
namespace {

using namespace ir;

Type widened(Type type) { return type.linear ? type.in_directions() : type; }

class VectorMode : public Retyper {
 public:
  VectorMode(Builder& builder, bool is_unguarded) : Retyper(builder), is_unguarded_(is_unguarded) {}

 private:
  Type retyped(Type type) const override { return widened(type); }

  Values rebuild(const Op& op, Values operands) override {
    const auto is_linear = [](const Value* value) { return value->type.linear; };
    if (llvm::none_of(op.operands, is_linear) && llvm::none_of(op.results, is_linear))
      return Retyper::rebuild(op, operands);
    Op changed = op;
    switch (op.kind) {
      // A test that only skips work on zeros.
      case Kind::Ne: return {b_.call(Intrinsic::IsNonzero, operands.front())};
      case Kind::Call:
        if (op.is_pure()) return {b_.call(op.attributes.callee->intrinsic, operands, widened(op.result()->type))};
        break;
      case Kind::Scale:
      case Kind::Quotient:
        // Such a test says nothing of any one lane.
        changed.attributes.unguarded = is_unguarded_ || (op.attributes.unguarded && operands[1]->is_constant());
        // One scalar division, which need not wait for the adjoint.
        if (is_unguarded_ && std::exchange(changed.kind, Kind::Scale) == Kind::Quotient)
          operands[1] = b_.binary(Kind::Div, b_.number(operands[1]->type, 1), operands[1]);
        operands[1] = b_.cast(operands[1], operands[0]->type.primal());
        break;
      // A shadow is aligned only as its object is.
      case Kind::Load:
      case Kind::Store:
      case Kind::Accumulate: changed.attributes.punned = true; break;
      default: break;
    }
    return Retyper::rebuild(changed, operands);
  }

  bool is_unguarded_;
};

}  // namespace

void use_vector_mode(Program& program, llvm::ArrayRef<Function*> functions, bool is_unguarded) {
  for (Function* function : functions)
    for (Type& type : llvm::concat<Type>(function->parameters, function->results)) type = widened(type);
  for (Function* function : functions) {
    Builder builder(program, function->parameters);
    function->definition = VectorMode(builder, is_unguarded).run(*function, builder.parameters());
  }
}

}  // namespace ebb::transform
