#include "transform/ties/note_ties.h"

#include "analysis/ties/control.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

bool may_tie(const Op& op, const analysis::Activity& activity) {
  return analysis::is_comparison(op) && op.operands[0] != op.operands[1] &&
         llvm::any_of(op.operands, [&](const Value* side) { return activity.is_varied(attached(side)); });
}

class Noter : public Cloner {
 public:
  Noter(Builder& builder, const TieContext& context) : Cloner(builder), context_(context) {}

 private:
  void visit(const Op& op) override {
    Cloner::visit(op);
    if (!may_tie(op, context_.activity) || (op.parent->parent != nullptr && op.parent->parent->is(Kind::Custom)))
      return;
    const char* kind = op.is(Kind::Eq) || op.is(Kind::Ne) ? "an equality at " : "a tie at ";
    b_.when(b_.make(Kind::Eq, kBool, (*this)[op.operands], {.settled = true}),
            [&] { b_.call({Intrinsic::NoteTie, {kind + line_of(context_.describe, op)}}, {}); });
  }

  const TieContext& context_;
};

}  // namespace

bool note_ties(const TieContext& context, Function& function) {
  if (!contains(function.body(), [&](const Op& op) { return may_tie(op, context.activity); })) return false;
  rewrite<Noter>(context.module.program(), function, /*hoist=*/false, context);
  return true;
}

}  // namespace ebb::transform
