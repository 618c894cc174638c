#include "transform/forms/as_program.h"

#include "analysis/loops/teams.h"
#include "transform/forms/retyper.h"
#include "transform/linearise/guard_tangents.h"

namespace ebb::transform {
namespace {

using namespace ir;

// What the functions of one derivative share.
struct Context {
  Direction direction;
  llvm::DenseMap<const Function*, Function*> copies{0};
  Nested nested = {};
};

class Eraser : public Retyper {
 public:
  Eraser(Builder& builder, Context& context)
      : Retyper(builder), context_(context), sweep_(builder.parameters().front()) {
    sweep_->name = "inner";
  }

 private:
  Type retyped(Type type) const override { return type.primal(); }

  void visit(const Op& op) override {
    if (!op.is(Kind::For)) return Retyper::visit(op);
    // The outer derivative has its own view of each loop, which it expects to count upwards.
    const Values bounds = converted(llvm::ArrayRef(op.operands).take_front(2));
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      Values arguments(given);
      if (op.attributes.descending)
        arguments[0] = b_.widen(b_.sub(b_.sub(b_.add(bounds[0], bounds[1]), b_.index(1)), given.front()));
      return block(op.body(), arguments);
    };
    const bool team = op.attributes.team && !op.attributes.descending && analysis::may_observe_thread(op);
    bind(op.results, b_.counted(bounds[0], bounds[1], converted(op.initial()), body, {.team = team}));
  }

  Values rebuild(const Op& op, Values operands) override {
    Op plain = op;
    plain.attributes.tape = plain.attributes.shadow = plain.attributes.linearised = false;
    switch (op.kind) {
      case Kind::Scale:
      case Kind::Quotient:
        if (op.attributes.unguarded && operands[1]->is_constant())
          return {b_.binary(op.is(Kind::Scale) ? Kind::Mul : Kind::Div, operands[0], operands[1])};
        if (op.attributes.of_inner && op.result()->type.linear)
          operands[0] = hide_if_singular(b_, operands[0], operands[1]);
        return {b_.make(op.kind, operands[0]->type, operands, {.of_inner = op.attributes.of_inner})};
      // Those of the function have been seen to, and the rest only skip work on zeros.
      case Kind::Eq:
      case Kind::Ne:
        plain.attributes.settled = operands[0]->type.is_floating();
        return Retyper::rebuild(plain, operands);
      case Kind::Accumulate:
        b_.store(operands[0], b_.add(b_.load(operands[1]->type, operands[0], plain.attributes), operands[1]),
                 plain.attributes);
        return {};
      case Kind::TapeAllocate: return {allocate_in_sweep(b_, sweep_, operands[0])};
      case Kind::ShadowAllocate: return {allocate_shadow(op, operands[0])};
      case Kind::Call: return call(plain, operands);
      case Kind::Recorded: context_.nested.obstacle = op.site; return {};
      // The outer derivative may read the tape again, so none of it is given back.
      case Kind::TapeMark: return {b_.zero(kPointer)};
      case Kind::TapeRewind: return {};
      default: return Retyper::rebuild(plain, operands);
    }
  }

  // A reverse sweep uses a buffer after it has been released, so only forward mode can give one back early.
  Value* allocate_shadow(const Op& op, Value* bytes) {
    const auto releases = [&](const Op* other) { return releases_shadow(*other) && other->operands[0] == op.result(); };
    Value* shadow = nullptr;
    if (context_.direction == Direction::Forward && llvm::any_of(op.parent->ops, releases)) {
      shadow = b_.allocate(ordinary_new(), {bytes});
      b_.open();
      b_.free(ordinary_delete(), {shadow});
      Block* cleanup = b_.close();
      cleanups_[op.result()] = b_.append(Kind::OnUnwind, {kBool}, {}, {}, {cleanup})->result();
    } else {
      shadow = allocate_in_sweep(b_, sweep_, bytes);
    }
    b_.append(Kind::Fill, {}, {shadow, b_.zero(kInt), bytes});
    return shadow;
  }

  Values call(const Op& op, Values operands) {
    const Function& callee = *op.attributes.callee;
    if (const Function* copy = context_.copies.lookup(&callee)) {
      operands.insert(operands.begin(), sweep_);
      return b_.call(*copy, operands);
    }
    if (const Function* body = callee.expansion()) return call_rule(*body, operands);
    if (callee.intrinsic.id == Intrinsic::NewSlots) {
      Value* bytes = b_.mul(b_.cast(operands[0], kIndex), b_.index(detail::kSlotBytes));
      Value* slots = allocate_in_sweep(b_, sweep_, bytes);
      b_.append(Kind::Fill, {}, {slots, b_.zero(kInt), bytes});
      return {slots};
    }
    if (releases_shadow(op)) {
      Value* cleanup = op.operands[0]->block == op.parent ? cleanups_.lookup(op.operands[0]) : nullptr;
      if (cleanup == nullptr) return {};
      b_.append(Kind::Dismiss, {}, {cleanup});
      b_.free(ordinary_delete(), {operands[0]});
      return {};
    }
    Instance member = callee.intrinsic;
    if (!member.has(kOfSweep) || std::exchange(member.on_inner_sweep, true)) return Retyper::rebuild(op, operands);
    if (member.row().inner == InnerCall::None) context_.nested.obstacle = op.site;
    context_.nested.looks_up = true;
    operands.push_back(sweep_);
    return b_.call(*b_.program().intrinsic(member, types_of(operands), callee.results), operands);
  }

  // The body takes the address of a result, even where there is none, and the sweep comes last.
  Values call_rule(const Function& body, Values operands) {
    operands.push_back(sweep_);
    if (operands.size() < body.parameters.size()) operands.insert(operands.begin(), b_.zero(kPointer));
    context_.nested.looks_up = true;
    return b_.call(body, operands);
  }

  Context& context_;
  Value* sweep_;
  llvm::DenseMap<const Value*, Value*> cleanups_;
};

}  // namespace

Value* allocate_in_sweep(Builder& builder, Value* sweep, Value* bytes) {
  return builder.allocate(Intrinsic::AllocateInSweep, {builder.widen(bytes), sweep});
}

Nested as_program(Program& program, llvm::ArrayRef<Function*> functions, Direction direction) {
  Context context{direction};
  for (const Function* function : functions) {
    Function& copy = program.add(Function{function->name, {kPointer}, {}, nullptr, nullptr});
    for (const Type type : function->parameters) copy.parameters.push_back(type.primal());
    for (const Type type : function->results) copy.results.push_back(type.primal());
    copy.native = std::make_shared<Native>(Native{.origin = Origin::Unseen,
                                                  .parameters = std::vector<ParameterModRef>(copy.parameters.size()),
                                                  .may_throw = true});
    context.nested.functions.push_back(context.copies[function] = &copy);
  }
  for (auto [function, copy] : llvm::zip_equal(functions, context.nested.functions)) {
    Builder builder(program, copy->parameters);
    copy->definition = Eraser(builder, context).run(*function, builder.parameters().drop_front());
  }
  return std::move(context.nested);
}

}  // namespace ebb::transform
