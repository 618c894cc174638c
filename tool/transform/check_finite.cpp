#include "transform/check_finite.h"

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
    if (op.is(Kind::Call) && op.attributes.callee->name == "replay($0)") {
      b_.call_runtime("::ebb::detail::replay_checked($0, " + quoted_line(describe_, op) + ")", std::nullopt,
                      (*this)[op.operands], true);
      return;
    }
    Cloner::visit(op);
    // The others only pass on values that have been checked. A load may find a sum that overflowed, or a seed.
    if (!llvm::is_contained({Kind::Scale, Kind::Quotient, Kind::Add, Kind::Sub, Kind::Cast, Kind::Load}, op.kind))
      return;
    Value* value = (*this)[op.result()];
    if (value->type.linear && !value->is_zero())
      b_.call_runtime("::ebb::detail::require_finite($0, " + quoted_line(describe_, op) + ")", std::nullopt, {value},
                      true);
  }

  const DescribeSite& describe_;
};

}  // namespace

// No $ is left to be taken for an operand.
std::string quoted_line(const DescribeSite& describe, const Op& op, bool shows_code) {
  std::string line;
  for (const Site* site = op.site; site != nullptr && line.empty(); site = site->caller) line = describe(*site);
  if (!shows_code) line = line.substr(0, line.find(": "));
  std::string literal = "\"";
  for (const char c : line) literal += c == '$' ? "\\044" : c == '"' ? "\\\"" : std::string(1, c);
  return literal + "\"";
}

void check_finite(Program& program, Function& sweep, const DescribeSite& describe) {
  rewrite<Checker>(program, sweep, /*hoist=*/false, describe);
}

}  // namespace ebb::transform
