#include "transform/linearise/place_objects.h"

#include "analysis/loops/sums.h"
#include "analysis/memory/availability.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Whether nothing but the block's own Free, or its cleanups', can be the end of the object.
bool is_owned(const Op& allocation, const analysis::Uses& uses) {
  bool is_freed = false;
  const auto is_borrowed = [&](const auto& self, const Value* pointer) -> bool {
    return llvm::all_of(uses.of(pointer), [&](const analysis::Uses::Use& use) {
      if (use.block != nullptr || use.op->is_loop() || use.op->is(Kind::Select) || use.op->is(Kind::Cast)) return false;
      if (use.op->is(Kind::Offset)) return self(self, use.op->result());
      is_freed = is_freed || (use.op->is(Kind::Free) && use.op->parent == allocation.parent);
      // A callee that is handed the pointer may return it, and the copy may be what is freed on some path.
      const bool may_return = use.op->is(Kind::Call) && llvm::any_of(use.op->results, [](const Value* result) {
                                return result->type.is_pointer();
                              });
      return !may_return && !(use.op->is(Kind::Store) && use.index == 1);
    });
  };
  return !allocation.attributes.tape && allocation.operands.size() == 1 &&
         is_borrowed(is_borrowed, allocation.result()) && is_freed;
}

class Placer : public Cloner {
 public:
  Placer(Builder& builder, const Function& function, Mode mode)
      : Cloner(builder), uses_(function.body()), mode_(mode) {}

 private:
  void visit(const Op& op) override {
    const bool is_placed =
        (op.is(Kind::Allocate) && may_move(op) && is_owned(op, uses_) && placed_.insert(op.result()).second) ||
        (op.is(Kind::Free) && placed_.contains(op.operands[0]));
    if (op.is(Kind::Fill) && is_already_zero(op)) return;
    if (!is_placed) return Cloner::visit(op);

    const Op& allocation = op.is(Kind::Free) ? *op.operands[0]->op : op;
    Values operands = (*this)[op.operands];
    Attributes attributes = op.attributes;
    attributes.tape = analysis::is_joint(*allocation.parent, mode_);
    attributes.pooled = !attributes.tape;
    if (attributes.pooled && op.is(Kind::Allocate)) {
      attributes.callee = b_.program().intrinsic(Intrinsic::AllocatePooled, {kIndex}, {kPointer});
      pooled_.insert(op.result());
    } else if (attributes.pooled) {
      operands.push_back((*this)[allocation.operands[0]]);
      attributes.callee = b_.program().intrinsic(Intrinsic::FreePooled, {kPointer, kIndex}, {});
    }
    bind(op.results, b_.append(op.kind, types_of(op.results), operands, attributes)->results);
  }

  // What a replay needs must last to the end of the sweep.
  bool may_move(const Op& allocation) const {
    const bool lasts = mode_ == Mode::Joint && allocation.parent->depth == 0;
    return !allocation.attributes.once && (allocation.attributes.kept == Kept::No || lasts);
  }

  // The pool's buffers are zero, so a Fill with zeros that is the first write to one does nothing.
  bool is_already_zero(const Op& fill) const {
    const Value* object = fill.operands[0];
    if (!pooled_.contains(object) || !fill.operands[1]->is_zero() || fill.parent != object->block) return false;
    const auto& ops = fill.parent->ops;
    return std::all_of(llvm::find(ops, object->op) + 1, llvm::find(ops, &fill),
                       [](const Op* between) { return between->is_pure() || between->is(Kind::ShadowAllocate); });
  }

  analysis::Uses uses_;
  Mode mode_;
  llvm::DenseSet<const Value*> placed_;
  llvm::DenseSet<const Value*> pooled_;
};

}  // namespace

void place_objects(Program& program, Function& function, Mode mode) {
  const Function original = function;
  rewrite<Placer>(program, function, /*hoist=*/false, original, mode);
}

}  // namespace ebb::transform
