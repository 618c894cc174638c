#include "transform/forms/check_finite.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

class Checker : public Cloner {
 public:
  Checker(Builder& builder, const DescribeSite& describe) : Cloner(builder), describe_(describe) {}

 private:
  void visit(const Op& op) override {
    // The runtime checks what the pullbacks that it holds give.
    if (op.calls(Intrinsic::RunRecord))
      return (void)b_.call({Intrinsic::RunRecordChecked, {line_of(describe_, op)}}, (*this)[op.operands]);
    Cloner::visit(op);
    // The others only pass on values that have been checked. A load may find a sum that overflowed, or a seed.
    if (!llvm::is_contained({Kind::Scale, Kind::Quotient, Kind::Add, Kind::Sub, Kind::Cast, Kind::Load}, op.kind))
      return;
    Value* value = (*this)[op.result()];
    if (value->type.linear && !value->is_zero()) b_.call({Intrinsic::RequireFinite, {line_of(describe_, op)}}, {value});
  }

  const DescribeSite& describe_;
};

}  // namespace

std::string line_of(const DescribeSite& describe, const Op& op, bool shows_code) {
  std::string line;
  for (const Site* site = op.site; site != nullptr && line.empty(); site = site->caller) line = describe(*site);
  return shows_code ? line : line.substr(0, line.find(": "));
}

void check_finite(Program& program, Function& sweep, const DescribeSite& describe) {
  rewrite<Checker>(program, sweep, /*hoist=*/false, describe);
}

}  // namespace ebb::transform
