#include "transform/run_in_lanes.h"

#include "analysis/lane_costs.h"
#include "transform/widener.h"

namespace ebb::transform {
namespace {

using namespace ir;

class LoopSplitter : public Cloner {
 public:
  LoopSplitter(Builder& builder, const analysis::LaneChoices& choices, bool vector_math)
      : Cloner(builder), choices_(choices), vector_math_(vector_math) {}

 private:
  void visit(const Op& op) override {
    if (choices_.find(op) == nullptr) return Cloner::visit(op);
    const analysis::LaneChoice& choice = *choices_.find(op);
    const Progress done = widen_loop(b_, *choice.plan, choice.parts, *this, vector_math_);
    Attributes attributes = op.attributes;
    attributes.remainder =
        choice.plan->checks().empty() && !contains(op.body(), [](const Op& nested) { return nested.is_loop(); });
    b_.site = op.site;
    const auto body = [&](llvm::ArrayRef<Value*> arguments) { return clone_block(op.body(), arguments); };
    bind(op.results, b_.counted(done.next_index, (*this)[op.operands[1]], done.sums, body, attributes));
  }

  const analysis::LaneChoices& choices_;
  bool vector_math_;
};

}  // namespace

void run_in_lanes(Program& program, Function& function, bool vector_math) {
  const Function original = function;
  const analysis::LaneChoices choices(original, vector_math);
  if (choices.any()) rewrite<LoopSplitter>(program, function, /*hoist=*/true, choices, vector_math);
}

}  // namespace ebb::transform
