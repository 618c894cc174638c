#include "transform/forms/trace_dependence.h"

#include "ir/cloner.h"
#include "llvm/ADT/MapVector.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr int kBitsInFloat = 22;
constexpr int kBitsInDouble = 50;
constexpr int kDeepestZero = 200;

using Copies = llvm::MapVector<const Function*, Function*>;

class Tracer : public Cloner {
 public:
  Tracer(Builder& builder, const Copies& copies, int bits) : Cloner(builder), copies_(copies), bits_(bits) {}

 private:
  void visit(const Op& op) override {
    const auto operand = [&](unsigned i) { return (*this)[op.operands[i]]; };
    if (const Function* copy = op.is(Kind::Call) ? copies_.lookup(op.attributes.callee) : nullptr)
      return bind(op.results, b_.call(*copy, (*this)[op.operands], op.attributes));
    if (op.is(Kind::Accumulate))
      return b_.store(operand(0), sum(b_.load(operand(1)->type, operand(0), op.attributes), operand(1)), op.attributes);
    if (!op.is_pure() || !op.result()->type.linear) return Cloner::visit(op);
    switch (op.kind) {
      case Kind::Add:
      case Kind::Sub: return bind(op.result(), sum(operand(0), operand(1)));
      case Kind::Neg:
      case Kind::Scale:
      case Kind::Quotient: return bind(op.result(), operand(0));
      case Kind::Select:
        if (op.attributes.guard) return bind(op.result(), b_.select(may_hold(op.operands[0]), operand(1), operand(2)));
        [[fallthrough]];
      default: return Cloner::visit(op);
    }
  }

  // A guard skips a zero. That ends a path only where a choice of the program's has made the zero, as it does for the
  // adjoint of a branch that is not taken. Folding may have left nothing of the guard's test but that choice.
  Value* may_hold(Value* test) {
    const Op* op = test->op;
    if (op != nullptr && (op->is(Kind::And) || op->is(Kind::Or))) {
      Value* first = may_hold(op->operands[0]);
      return b_.binary(op->kind, first, may_hold(op->operands[1]));
    }
    if (op == nullptr || !op->is(Kind::Ne) || !op->operands[0]->type.is_floating()) return (*this)[test];
    return op->operands[1]->is_zero() ? may_be_nonzero(op->operands[0], kDeepestZero) : b_.boolean(true);
  }

  Value* may_be_nonzero(Value* value, int depth) {
    const Op* op = value->op;
    if (op == nullptr || depth == 0) return b_.boolean(!value->is_zero());
    if (Value* known = nonzero_.lookup(value); known != nullptr && b_.in_scope(known)) return known;
    const auto of = [&](unsigned i) { return may_be_nonzero(op->operands[i], depth - 1); };
    Value* found = b_.boolean(true);
    if (op->is(Kind::Select)) {
      Value* yes = of(1);
      found = b_.select((*this)[op->operands[0]], yes, of(2));
    } else if (llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul, Kind::Scale}, op->kind)) {
      Value* first = of(0);
      found = b_.binary(op->is(Kind::Add) || op->is(Kind::Sub) ? Kind::Or : Kind::And, first, of(1));
    } else if (llvm::is_contained({Kind::Neg, Kind::Div, Kind::Quotient}, op->kind)) {
      found = of(0);
    }
    return nonzero_[value] = found;
  }

  Value* sum(Value* a, Value* b) {
    if (a->is_zero() || b->is_zero()) return b_.add(a, b);
    return b_.call({Intrinsic::AddCounts, {std::int64_t{bits_}}}, {a, b}, a->type);
  }

  const Copies& copies_;
  int bits_;
  llvm::DenseMap<const Value*, Value*> nonzero_;
};

}  // namespace

Tracing trace_dependence(Program& program, const Function& entry, llvm::ArrayRef<Function*> sweeps) {
  Tracing tracing{{}, kBitsInDouble};
  Copies copies;
  const auto copy = [&](const Function& function) {
    if (copies.contains(&function)) return;
    tracing.functions.push_back(copies[&function] = &program.add(function));
    tracing.functions.back()->name += "_traced";
  };
  copy(entry);
  for (std::size_t i = 0; i < tracing.functions.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    walk(tracing.functions[i]->body(), [&](const Op& op) {
      if (op.is(Kind::Call) && llvm::is_contained(sweeps, op.attributes.callee)) copy(*op.attributes.callee);
      if (llvm::is_contained(types_of(op.results), Type(Scalar::F32).tangent())) tracing.bits = kBitsInFloat;
    });
  }
  for (Function* function : tracing.functions)
    rewrite<Tracer>(program, *function, /*hoist=*/false, copies, tracing.bits);
  return tracing;
}

}  // namespace ebb::transform
