#include "transform/prepare/raise_refusals.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

bool is_refused(const Op& op, const analysis::Activity& activity) {
  return ir::is_opaque_call(op) && op.attributes.callee->refusal() != nullptr &&
         op.attributes.callee->refusal()->at_run_time && activity.is_active(op);
}

class Raiser : public Cloner {
 public:
  Raiser(Builder& builder, const analysis::Activity& activity) : Cloner(builder), activity_(activity) {}

 private:
  void visit(const Op& op) override {
    if (!is_refused(op, activity_)) return Cloner::visit(op);
    b_.call({Intrinsic::RaiseWith, {std::string("LogicError"), "ebb: " + op.attributes.callee->refusal()->reason}}, {});
  }

  const analysis::Activity& activity_;
};

}  // namespace

bool raise_refusals(Program& program, Function& function, const analysis::Activity& activity) {
  if (!contains(function.body(), [&](const Op& op) { return is_refused(op, activity); })) return false;
  rewrite<Raiser>(program, function, /*hoist=*/false, activity);
  return true;
}

}  // namespace ebb::transform
