#include "transform/prepare/inline_active.h"

#include "analysis/call_graph.h"
#include "transform/prepare/expand_kernels.h"
#include "transform/prepare/inline_calls.h"

namespace ebb::transform {
namespace {

using namespace ir;

// In operations.
constexpr std::size_t kMostCopiedOfOne = 4000;
constexpr std::size_t kLargestCaller = 20000;
constexpr std::size_t kMostUnfoldedOps = 200;
/// What all the copies of a request may add to it, beside half of its own size.
constexpr std::size_t kGrowth = 6000;
/// A team shares its adjoints more cheaply if all its active calls are inlined, so those get this many times as much.
constexpr std::size_t kShareOfTeams = 4;
/// What a branch saves is passed out through each one round it.
constexpr unsigned kDeepestCall = 32;
/// A function is copied again for each level of calls above it, so a longer chain is inlined over several rounds.
constexpr unsigned kMostLevels = 24;

using Choices = llvm::DenseMap<const Op*, const Function*>;

bool is_in_team(const Op* op) {
  while (op != nullptr && !op->attributes.team) op = op->parent->parent;
  return op != nullptr;
}

unsigned depth_of(const Block& body) {
  unsigned depth = 0;
  walk_forward(body, [&](const Op& op) { depth = std::max(depth, op.parent->depth); });
  return depth;
}

/// Inlining a function at its only call is free. The copies for further calls come out of a budget, which goes to the
/// smallest functions, as they gain most.
struct Budget {
  std::size_t left;
  std::size_t most_for_one;
  std::size_t largest_callee = kLargestCaller;
};

/// The calls to inline in one round.
class Plan {
 public:
  using Budgets = std::array<Budget, 2>;  ///< For the callees of serial code, and of teams.

  Plan(Module& module, const analysis::CallGraph& graph, const analysis::Homes& homes)
      : module_(module), graph_(graph), homes_(homes) {
    for (const Function* function : llvm::reverse(graph.callees_first()))
      walk_forward(function->body(), [&](const Op& op) {
        if (calls_body(op) && (in_team_.contains(function) || is_in_team(&op)))
          in_team_.insert(&module.version(*op.attributes.callee));
      });
  }

  Choices choose(Budgets& budgets) {
    while (true) {
      Choices choices;
      const Costs costs = attempt(budgets, choices);
      bool fits = true;
      for (auto [budget, cost] : llvm::zip_equal(budgets, costs)) {
        if (cost <= budget.left) continue;
        budget.largest_callee = budget.largest_callee * 2 / 3;
        fits = false;
      }
      if (!fits) continue;
      for (auto [budget, cost] : llvm::zip_equal(budgets, costs)) budget.left -= cost;
      return choices;
    }
  }

 private:
  using Costs = std::array<std::size_t, 2>;

  /// A function as it will be once its own calls are inlined.
  struct Outlook {
    std::size_t size;
    unsigned depth;
    unsigned levels = 0;  ///< Of calls.
  };

  Costs attempt(const Budgets& budgets, Choices& choices) const {
    Costs costs{};
    llvm::DenseMap<const Function*, Outlook> candidates;
    for (const Function* function : graph_.callees_first()) {
      if (!homes_.is_active(*function)) continue;
      Outlook own{size_of(function->body()), depth_of(function->body())};
      walk_forward(function->body(), [&](const Op& op) {
        const auto found = calls_body(op) ? candidates.find(&module_.version(*op.attributes.callee)) : candidates.end();
        if (found == candidates.end()) return;
        const Outlook with{own.size + found->second.size, op.parent->depth + found->second.depth,
                           found->second.levels + 1};
        if (with.size > kLargestCaller || with.depth > kDeepestCall || with.levels > kMostLevels) return;
        own = {with.size, std::max(own.depth, with.depth), std::max(own.levels, with.levels)};
        choices[&op] = found->first;
      });
      if (function == &module_.entry() || graph_.is_recursive(*function)) continue;
      const std::size_t copied = own.size * (graph_.calls_to(*function).size() - 1);
      const std::size_t payer = in_team_.contains(function) ? 1 : 0;
      if (copied > budgets[payer].most_for_one || (copied > 0 && own.size > budgets[payer].largest_callee)) continue;
      costs[payer] += copied;
      candidates[function] = own;
    }
    return costs;
  }

  Module& module_;
  const analysis::CallGraph& graph_;
  const analysis::Homes& homes_;
  llvm::DenseSet<const Function*> in_team_;
};

void choose_rules(Module& module, const analysis::Activity& activity, Preparation& preparation, Choices& choices) {
  for (const Function* function : module.functions())
    walk_forward(function->body(), [&](const Op& op) {
      const InlinedRule* rule = op.is(Kind::Call) ? op.attributes.callee->rule() : nullptr;
      if (rule == nullptr || !activity.is_active(op.result())) return;
      const bool is_forward = module.form.direction == Direction::Forward;
      choices[&op] = &preparation.prepared_rule(is_forward ? *rule->forward : *rule->reverse);
    });
}

}  // namespace

void inline_active_calls(Module& module, const Form& asked, analysis::Analyses& analyses, Preparation& preparation) {
  std::size_t growth = kGrowth;
  for (const Function* function : module.functions())
    if (analyses.homes().is_active(*function)) growth += size_of(function->body()) / 2;
  Plan::Budgets budgets{{{growth, kMostCopiedOfOne}, {kShareOfTeams * growth, kShareOfTeams * kMostCopiedOfOne}}};

  // Each round may make more calls active.
  while (true) {
    const analysis::CallGraph graph(module);
    // The analyses are of the bodies as they are now, so all choices are made before any is acted on.
    Choices choices =
        preparation.options().optimise ? Plan(module, graph, analyses.homes()).choose(budgets) : Choices();
    choose_rules(module, analyses.activity(), preparation, choices);
    if (choices.empty())
      for (const Op* call :
           find_calls_to_expand(module, asked, analyses.points_to(), analyses.activity(), analyses.homes()))
        choices[call] = &preparation.prepared(*call->attributes.callee->expansion());
    if (choices.empty()) return;
    for (Function* function : graph.callees_first())
      if (inline_calls(module.program(), *function, [&](const Op& call) { return choices.lookup(&call); }))
        preparation.clean_up(*function);
    analyses.invalidate();
  }
}

bool peel_recursion(Module& module) {
  const analysis::CallGraph graph(module);
  const auto calls_in_loop = [](const Op& op) { return op.is_loop() && contains(op.body(), calls_body); };
  const auto choose = [&](const Op& call) -> const Function* {
    const Function* callee =
        calls_body(call) && call.parent->depth == 0 ? &module.version(*call.attributes.callee) : nullptr;
    const bool is_worthwhile = callee != nullptr && size_of(callee->body()) <= kMostUnfoldedOps &&
                               contains(callee->body(), calls_in_loop) && graph.is_recursive(*callee);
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
