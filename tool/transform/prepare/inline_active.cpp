#include "transform/prepare/inline_active.h"

#include "transform/prepare/expand_kernels.h"
#include "transform/prepare/inline_calls.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::size_t kMostInlinedOps = 4000;
constexpr std::size_t kLargestCaller = 20000;
constexpr std::size_t kMostUnfoldedOps = 200;

bool is_recursive(Module& module, const Function& version) {
  llvm::DenseSet<const Function*> seen;
  std::vector<const Function*> pending{&version};
  while (!pending.empty() && !seen.contains(&version)) {
    const Function* next = pending.back();
    pending.pop_back();
    walk_forward(next->body(), [&](const Op& op) {
      if (calls_body(op) && seen.insert(&module.version(*op.attributes.callee)).second)
        pending.push_back(&module.version(*op.attributes.callee));
    });
  }
  return seen.contains(&version);
}

}  // namespace

bool inline_active_calls(Module& module, const Form& asked, analysis::Analyses& analyses, Preparation& preparation) {
  const analysis::Activity& activity = analyses.activity();
  const analysis::Homes& homes = analyses.homes();
  const std::vector<Function*> functions = module.functions();
  llvm::DenseMap<const Function*, std::size_t> calls;
  for (const Function* function : functions)
    walk_forward(function->body(), [&](const Op& op) {
      if (calls_body(op)) ++calls[&module.version(*op.attributes.callee)];
    });

  // The analyses are of the bodies as they are now, so all choices are made before any is acted on.
  llvm::DenseMap<const Op*, const Function*> choices;
  llvm::DenseMap<const Function*, bool> worthwhile;
  for (const Function* function : functions) {
    std::size_t size = size_of(function->body());
    walk_forward(function->body(), [&](const Op& op) {
      if (const InlinedRule* rule = op.is(Kind::Call) ? op.attributes.callee->rule() : nullptr;
          rule != nullptr && activity.is_active(op.result())) {
        const bool is_forward = module.form.direction == Direction::Forward;
        choices[&op] = &preparation.prepared_rule(is_forward ? *rule->forward : *rule->reverse);
      }
      if (!calls_body(op) || !preparation.options().optimise) return;
      const Function& callee = module.version(*op.attributes.callee);
      const std::size_t added = size_of(callee.body());
      if (!worthwhile.contains(&callee))
        worthwhile[&callee] =
            homes.is_active(callee) && added * (calls[&callee] - 1) <= kMostInlinedOps && !is_recursive(module, callee);
      if (!worthwhile[&callee] || size + added > kLargestCaller) return;
      size += added;
      choices[&op] = &callee;
    });
  }
  if (choices.empty())
    for (const Op* call : find_calls_to_expand(module, asked, analyses.points_to(), activity, homes))
      choices[call] = &preparation.prepared(*call->attributes.callee->expansion());
  // Callees first, so that a chain of calls is inlined in one round.
  for (Function* function : llvm::reverse(functions))
    if (inline_calls(module.program(), *function, [&](const Op& call) { return choices.lookup(&call); }))
      preparation.clean_up(*function);
  return !choices.empty();
}

bool peel_recursion(Module& module) {
  const auto calls_in_loop = [](const Op& op) { return op.is_loop() && contains(op.body(), calls_body); };
  const auto choose = [&](const Op& call) -> const Function* {
    const Function* callee =
        calls_body(call) && call.parent->depth == 0 ? &module.version(*call.attributes.callee) : nullptr;
    const bool is_worthwhile = callee != nullptr && size_of(callee->body()) <= kMostUnfoldedOps &&
                               contains(callee->body(), calls_in_loop) && is_recursive(module, *callee);
    return is_worthwhile ? callee : nullptr;
  };
  return inline_calls(module.program(), module.entry(), choose);
}

bool unfold_recursion(Module& module, Function& function) {
  const Function original = function;
  const auto is_self = [&](const Op& op) {
    return calls_body(op) && &module.version(*op.attributes.callee) == &function;
  };
  std::size_t calls = 0;
  walk_forward(function.body(), [&](const Op& op) { calls += is_self(op) ? 1 : 0; });
  if (calls == 0 || calls * size_of(function.body()) > kMostUnfoldedOps) return false;
  return inline_calls(module.program(), function, [&](const Op& call) { return is_self(call) ? &original : nullptr; });
}

}  // namespace ebb::transform
