#include "transform/guard_tangents.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Sums and products make a tangent infinite only with their own values.
bool may_be_singular(const Op& op) {
  if (!op.is(Kind::Call) || op.parent->diverges()) return op.is(Kind::Quotient) && !op.attributes.exact;
  const Function& callee = *op.attributes.callee;
  return !callee.has_body() && (!callee.native || callee.native->origin != Origin::Runtime);
}

class Guard : public Cloner {
 public:
  Guard(Builder& builder, bool is_nested) : Cloner(builder), is_nested_(is_nested) {}

 private:
  void visit(const Op& op) override {
    if ((!op.is(Kind::Scale) && !op.is(Kind::Quotient)) || !op.result()->type.linear) return Cloner::visit(op);
    Value* tangent = (*this)[op.operands[0]];
    Value* partial = (*this)[op.operands[1]];
    Value* counts = is_nested_           ? counts_in_nested(op, tangent, partial)
                    : op.is(Kind::Scale) ? differs(partial, b_.zero(partial->type))
                                         : b_.binary(Kind::And, differs(partial, infinity(partial->type, false)),
                                                     differs(partial, infinity(partial->type, true)));
    bind(op.result(),
         b_.make(op.kind, tangent->type, {b_.select(counts, tangent, b_.zero(tangent->type)), partial}, op.attributes));
  }

  // The outer derivative of the product needs any tangent that is finite. That test costs more, so it is made only
  // where a value has been divided by an infinite one.
  Value* counts_in_nested(const Op& op, Value* tangent, Value* partial) {
    if (!op.is(Kind::Scale) || op.operands[1]->defined_by(Kind::Div) == nullptr) return b_.boolean(true);
    Value* plain = b_.cast(tangent, partial->type);
    Value* zero = b_.zero(partial->type);
    return b_.binary(Kind::Or, differs(partial, zero), b_.compare(Kind::Eq, b_.sub(plain, plain), zero));
  }

  Value* differs(Value* a, Value* b) { return b_.compare(Kind::Ne, a, b); }
  Value* infinity(Type type, bool is_negative) {
    return b_.floating(type, llvm::APFloat::getInf(type.semantics(), is_negative));
  }

  bool is_nested_;
};

}  // namespace

void guard_tangents(Program& program, llvm::ArrayRef<Function*> functions, bool is_nested) {
  const auto is_singular = [](const Function* function) {
    return function->exported || contains(function->body(), may_be_singular);
  };
  if (llvm::none_of(functions, is_singular)) return;
  for (Function* function : functions) rewrite<Guard>(program, *function, /*hoist=*/false, is_nested);
}

}  // namespace ebb::transform
