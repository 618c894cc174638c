#include "transform/ties/inline_tests.h"

#include "analysis/ties/equalities.h"
#include "transform/prepare/inline_calls.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::size_t kLargestTest = 300;
constexpr std::size_t kMostInlinedOps = 3000;

}  // namespace

bool inline_tests(const TieContext& context, Function& function) {
  const auto is_equality = [&](const Op& op) {
    return analysis::general_outcome(op, context.activity, context.module.form).has_value();
  };
  std::size_t inlined = 0;
  llvm::DenseMap<const Op*, const Function*> choices;
  walk_forward(function.body(), [&](const Op& op) {
    if (!calls_body(op) || (!op.results.empty() && op.result()->type.is_floating())) return;
    const Function& callee = context.module.version(*op.attributes.callee);
    const analysis::Effects effects = context.mod_ref.of(op);
    if (&callee == &function || effects.is_external || !effects.written.floats.empty()) return;
    // An iterator is returned through memory.
    if (op.results.empty() && effects.written.objects().empty()) return;
    const std::size_t size = size_of(callee.body());
    if (size > kLargestTest || inlined + size > kMostInlinedOps || !contains(callee.body(), is_equality)) return;
    inlined += size;
    choices[&op] = &callee;
  });
  return !choices.empty() &&
         inline_calls(context.module.program(), function, [&](const Op& call) { return choices.lookup(&call); });
}

}  // namespace ebb::transform
