#include "transform/forms/trace_dependence.h"

#include "ir/cloner.h"
#include "llvm/ADT/MapVector.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr int kBitsInFloat = 22;
constexpr int kBitsInDouble = 50;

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
        if (op.attributes.guard) return bind(op.result(), sum(operand(1), operand(2)));
        [[fallthrough]];
      default: return Cloner::visit(op);
    }
  }

  Value* sum(Value* a, Value* b) {
    if (a->is_zero() || b->is_zero()) return b_.add(a, b);
    return b_.call({Intrinsic::AddCounts, {std::int64_t{bits_}}}, {a, b}, a->type);
  }

  const Copies& copies_;
  int bits_;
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
