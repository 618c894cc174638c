#include "transform/linearise/guard_tangents.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Sums and products make a tangent infinite only with their own values.
bool may_be_singular(const Op& op) {
  if (!op.is(Kind::Call) || op.parent->diverges()) return op.is(Kind::Quotient) && !op.attributes.unguarded;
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
    Value* guarded = is_nested_ ? in_nested(op, tangent, partial) : only_where(b_, counts(op, partial), tangent);
    bind(op.result(), b_.make(op.kind, tangent->type, {guarded, partial}, op.attributes));
  }

  Value* counts(const Op& op, Value* partial) {
    if (op.is(Kind::Scale)) return differs(partial, b_.zero(partial->type));
    return b_.binary(Kind::And, differs(partial, infinity(partial->type, false)),
                     differs(partial, infinity(partial->type, true)));
  }

  // This test costs more, so it is made only where a value has been divided by an infinite one.
  Value* in_nested(const Op& op, Value* tangent, Value* partial) {
    const bool is_needed =
        op.is(Kind::Scale) && !op.attributes.of_inner && op.operands[1]->defined_by(Kind::Div) != nullptr;
    return is_needed ? hide_if_singular(b_, tangent, partial) : tangent;
  }

  Value* differs(Value* a, Value* b) { return b_.compare(Kind::Ne, a, b); }
  Value* infinity(Type type, bool is_negative) {
    return b_.floating(type, llvm::APFloat::getInf(type.semantics(), is_negative));
  }

  bool is_nested_;
};

}  // namespace

Value* only_where(Builder& builder, Value* counts, Value* tangent) {
  return builder.make(Kind::Select, tangent->type, {counts, tangent, builder.zero(tangent->type)}, {.guard = true});
}

Value* hide_if_singular(Builder& builder, Value* factor, Value* partial) {
  Value* plain = builder.cast(factor, partial->type);
  Value* zero = builder.zero(partial->type);
  Value* counts = builder.compare(Kind::Ne, partial, zero);
  Value* is_finite = builder.compare(Kind::Eq, builder.sub(plain, plain), zero);
  return builder.select(builder.binary(Kind::Or, counts, is_finite), factor, builder.zero(factor->type));
}

void guard_tangents(Program& program, llvm::ArrayRef<Function*> functions, bool is_nested) {
  const auto is_singular = [](const Function* function) {
    return function->exported || contains(function->body(), may_be_singular);
  };
  if (llvm::none_of(functions, is_singular)) return;
  for (Function* function : functions) rewrite<Guard>(program, *function, /*hoist=*/false, is_nested);
}

}  // namespace ebb::transform
