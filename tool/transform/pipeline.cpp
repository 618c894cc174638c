#include "transform/pipeline.h"

#include "ir/printer.h"
#include "ir/verifier.h"
#include "transform/as_program.h"
#include "transform/batch_calls.h"
#include "transform/carry_elements.h"
#include "transform/carry_offsets.h"
#include "transform/checkpoints.h"
#include "transform/choices.h"
#include "transform/constant_calls.h"
#include "transform/count_loops.h"
#include "transform/expand_powers.h"
#include "transform/fuse_sweeps.h"
#include "transform/guard_tangents.h"
#include "transform/hoist_checks.h"
#include "transform/inline_calls.h"
#include "transform/keep_decisions.h"
#include "transform/linearise.h"
#include "transform/mark_readers.h"
#include "transform/place_objects.h"
#include "transform/plain_bodies.h"
#include "transform/prepare_for_lanes.h"
#include "transform/promote_locals.h"
#include "transform/raise_refusals.h"
#include "transform/remove_dead_code.h"
#include "transform/run_in_lanes.h"
#include "transform/run_on_threads.h"
#include "transform/simplify.h"
#include "transform/skip_guards.h"
#include "transform/skip_zero_work.h"
#include "transform/split_boundaries.h"
#include "transform/support.h"
#include "transform/trace_dependence.h"
#include "transform/widen_directions.h"

namespace ebb::transform {
namespace {

using namespace ir;

// A function this small is inlined everywhere. A larger one is inlined where it is active, within the budget.
constexpr std::size_t kAlwaysInlined = 40;
constexpr std::size_t kLargestLayer = 600;
constexpr std::size_t kMostInlinedOps = 4000;
constexpr std::size_t kLargestCaller = 20000;
constexpr std::size_t kMostUnfoldedOps = 200;
constexpr unsigned kMostRounds = 12;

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

void with_activity(Module& module,
                   llvm::function_ref<void(const analysis::PointsTo&, const analysis::Activity&)> pass) {
  // The analyses point into the bodies that the pass replaces.
  const auto bodies =
      llvm::map_to_vector(module.functions(), [](const Function* function) { return function->definition; });
  const analysis::PointsTo points_to(module);
  pass(points_to, analysis::Activity(module, points_to));
}

}  // namespace

void Pipeline::after(llvm::StringRef pass, const Function& function) const {
  llvm::Error fault = verify(function);
  if (options_.print_ir || fault) {
    llvm::errs() << "// After " << pass << ":\n";
    print(llvm::errs(), function);
  }
  if (fault) llvm::reportFatalInternalError("ebb: after " + pass + ", " + llvm::toString(std::move(fault)));
}

// Each pass uncovers work for the others: a promoted pointer frees its target, a hoisted bound lets a loop be counted,
// and an unrolled loop makes subscripts constant.
void Pipeline::clean_up(Function& function) {
  std::size_t size = 0;
  for (unsigned round = 0; round < kMostRounds; ++round) {
    bool changed = promote_locals(program_, function);
    simplify(program_, function, options_.optimise);
    remove_dead_code(program_, function);
    changed |= options_.optimise && count_loops(program_, function);
    if (std::exchange(size, size_of(function.body())) == size && !changed) break;
    if (size == 0) break;
  }
}

const Function& Pipeline::prepared(const Function& function) {
  if (const Function* known = prepared_.lookup(&function)) return *known;
  Function& copy = program_.add(function);
  preparing_.insert(&function);
  if (copy.is_constant) constant_calls_.detach(copy);
  inline_calls(program_, copy, [&](const Op& call) -> const Function* {
    const Function& callee = *call.attributes.callee;
    if (!callee.has_body() || (callee.native && callee.native->is_operator) || preparing_.contains(&callee))
      return nullptr;
    const Function& ready = prepared(callee);
    return size_of(ready.body()) <= (callee.is_layer ? kLargestLayer : kAlwaysInlined) ? &ready : nullptr;
  });
  clean_up(copy);
  after("preparation", copy);
  preparing_.erase(&function);
  return *(prepared_[&function] = &copy);
}

// A closure dissolves only if the function that makes it and the one that calls it are both inlined, whatever their
// size.
const Function& Pipeline::prepared_rule(const Function& wrapper) {
  if (const Function* known = prepared_.lookup(&wrapper)) return *known;
  Function& copy = program_.add(wrapper);
  for (int level = 0; level < 2; ++level) {
    inline_calls(program_, copy, [&](const Op& call) {
      const bool is_own = level == 0 || call.parent->depth > 0;
      return calls_body(call) && is_own ? &prepared(*call.attributes.callee) : nullptr;
    });
  }
  clean_up(copy);
  dissolve_choices(program_, copy);
  after("preparation of a rule", copy);
  return *(prepared_[&wrapper] = &copy);
}

// Expands the rule of each active call that has one, and inlines the other active calls that are worth it.
bool Pipeline::inline_active_calls(Module& module, const Form& asked) {
  const analysis::PointsTo points_to(module);
  const analysis::Activity activity(module, points_to);
  const analysis::Homes homes(module, points_to, activity, options_.optimise);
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
      if (const Function* rule = op.is(Kind::Call) ? op.attributes.callee->rule : nullptr;
          rule != nullptr && activity.is_active(op.result())) {
        const bool takes_twin = module.form.direction == Direction::Forward && rule->twin != nullptr;
        choices[&op] = &prepared_rule(takes_twin ? *rule->twin : *rule);
      }
      if (!calls_body(op) || !options_.optimise) return;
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
    for (const Op* call : find_plain_calls(module, asked, points_to, activity, homes))
      choices[call] = &prepared(*call->attributes.callee->plain);
  // Callees first, so that a chain of calls is inlined in one round.
  for (Function* function : llvm::reverse(functions)) {
    if (!inline_calls(program_, *function, [&](const Op& call) { return choices.lookup(&call); })) continue;
    clean_up(*function);
    after("inlining", *function);
  }
  return !choices.empty();
}

// Only the entry's loops can be fused. So a recursion that branches in a loop has its first level moved there, and then
// needs a tape for one branch at a time.
void Pipeline::peel_recursion(Module& module) {
  const auto calls_in_loop = [](const Op& op) { return op.is_loop() && contains(op.body(), calls_body); };
  const auto choose = [&](const Op& call) -> const Function* {
    const Function* callee =
        calls_body(call) && call.parent->depth == 0 ? &module.version(*call.attributes.callee) : nullptr;
    const bool is_worthwhile = callee != nullptr && size_of(callee->body()) <= kMostUnfoldedOps &&
                               contains(callee->body(), calls_in_loop) && is_recursive(module, *callee);
    return is_worthwhile ? callee : nullptr;
  };
  if (inline_calls(program_, module.entry(), choose)) clean_up(module.entry());
}

// Half of the calls, and the records that they save, become blocks of the caller.
void Pipeline::unfold_recursion(Module& module, Function& function) {
  const Function original = function;
  const auto is_self = [&](const Op& op) {
    return calls_body(op) && &module.version(*op.attributes.callee) == &function;
  };
  std::size_t calls = 0;
  walk_forward(function.body(), [&](const Op& op) { calls += is_self(op) ? 1 : 0; });
  if (calls == 0 || calls * size_of(function.body()) > kMostUnfoldedOps) return;
  inline_calls(program_, function, [&](const Op& call) { return is_self(call) ? &original : nullptr; });
  clean_up(function);
}

void Pipeline::keep_decisions(Module& module) const {
  with_activity(module, [&](const auto& points_to, const auto&) {
    mark_decisions(module, analysis::ModRef(module, points_to), /*regroups=*/options_.optimise && !options_.exact_order);
  });
}

// Reshapes the function, with its values unchanged, into one whose derivative is cheaper.
void Pipeline::reshape(Module& module) {
  if (module.may_reschedule()) peel_recursion(module);
  for (Function* function : module.functions()) unfold_recursion(module, *function);
  for (Function* caller : mark_readers(module)) clean_up(*caller);
  for (Function* function : module.functions())
    if (carry_offsets(program_, *function)) clean_up(*function);
  with_activity(module, [&](const auto& points_to, const auto&) {
    for (Function* function : module.functions())
      if (carry_elements(program_, *function, points_to)) clean_up(*function);
  });
  // Before searches are rewritten, while each is still plainly a choice of the best.
  keep_decisions(module);
  with_activity(module, [&](const auto&, const auto& activity) {
    for (Function* function : module.functions())
      if (save_winners(program_, *function, activity)) clean_up(*function);
  });
  if (!module.may_reschedule()) return;
  with_activity(module, [&](const auto& points_to, const auto& activity) {
    const analysis::ModRef mod_ref(module, points_to);
    const analysis::FusionPlan plan(module, mod_ref, activity);
    if (plan.empty()) return;
    fuse_sweeps(module, plan, activity);
    prepare_for_lanes(program_, module.entry());
  });
  after("fusion", module.entry());
}

void Pipeline::tune(Function& sweep) {
  if (!options_.exact_order) expand_powers(program_, sweep);
  split_boundaries(program_, sweep);
  skip_zero_work(program_, sweep);
  clean_up(sweep);
  // The interior of a stencil has lost its branches.
  hoist_checks(program_, sweep);
  run_in_lanes(program_, sweep, /*vector_math=*/!options_.exact_order);
  if (!options_.exact_order && batch_calls(program_, sweep)) {
    remove_dead_code(program_, sweep);
    run_in_lanes(program_, sweep, /*vector_math=*/true);
  }
  skip_guards(program_, sweep);
  remove_dead_code(program_, sweep);
}

std::vector<Function*> Pipeline::linearised(Module& module, const Request& request, Derivative& derivative) {
  const analysis::PointsTo points_to(module);
  const analysis::Activity activity(module, points_to);
  const analysis::Homes homes(module, points_to, activity, options_.optimise);
  const analysis::ModRef mod_ref(module, points_to);
  const analysis::Timeline timeline(module, mod_ref);
  if (request.form.width > 1 && !options_.check_finite && can_widen(module, activity, homes))
    module.form.width = request.form.width;
  derivative.changes = analysis::Changes(module, mod_ref);
  const std::vector<Function*> functions =
      linearise(module, {points_to, activity, homes, timeline, derivative.changes, describe_}, options_.optimise);
  Function& entry = *functions.front();
  entry.name = request.name;
  entry.exported = module.mode == Mode::Exported;
  const bool is_forward = module.form.direction == Direction::Forward;
  if (is_forward) {
    entry.name = entry.exported ? exported_tangent(entry.name) : entry.name + "_tangent";
    guard_tangents(program_, functions, module.form.is_nested);
  }
  for (Function* function : functions) {
    // The outer derivative places the objects of a nested one.
    if (options_.optimise && !module.form.is_nested)
      place_objects(program_, *function, function == &entry && !is_forward ? module.mode : Mode::Split);
    if (options_.optimise) hoist_checks(program_, *function);
    // The tape is planned from what is left.
    remove_dead_code(program_, *function);
    if (module.form.is_plain()) run_on_threads(program_, *function, /*is_transposed=*/!is_forward);
    after("linearisation", *function);
  }
  return functions;
}

std::vector<Function*> Pipeline::transposed(Module& module, llvm::ArrayRef<Function*> functions, Sweeps& entry) {
  const std::vector<Sweeps> all = transpose(module, functions, options_.optimise);
  entry = all.front();
  std::vector<Function*> made;
  for (const Sweeps& sweeps : all) {
    for (Function* function : {sweeps.forward, sweeps.reverse}) {
      if (function == nullptr) continue;
      after("transposition", *function);
      made.push_back(function);
    }
  }
  return made;
}

void Pipeline::trace(const Form& form, llvm::ArrayRef<Function*> functions, Derivative& derivative) {
  const auto [forward, reverse] = derivative.sweeps;
  const Tracing tracing = trace_dependence(program_, reverse != nullptr ? *reverse : *forward, functions);
  for (Function* function : tracing.functions) {
    clean_up(*function);
    after("tracing", *function);
  }
  if (form.width > 1) widen_directions(program_, tracing.functions, /*is_hasty=*/false);
  derivative.traced = tracing.functions.front();
  derivative.traced_bits = tracing.bits;
}

// Lanes are for iterations or for directions, and a nested derivative leaves them to the outer one.
void Pipeline::finish(const Form& form, llvm::ArrayRef<Function*> functions, Derivative& derivative) {
  for (Function* function : functions) {
    clean_up(*function);
    if (!form.is_nested) pin_contractions(program_, *function);
    if (options_.check_finite && !form.is_nested)
      check_finite(program_, *function, describe_);
    else if (options_.optimise && form.is_plain())
      tune(*function);
    after("tuning", *function);
  }
  derivative.direction = form.direction;
  derivative.width = form.width;
  if (form.width > 1) widen_directions(program_, functions, form.is_hasty);
  if (!form.is_nested) return;
  const Nested nested = as_program(program_, functions, form.direction);
  for (const Function* function : nested.functions) after("nesting", *function);
  derivative.sweeps = {nested.functions[0], derivative.sweeps.reverse != nullptr ? nested.functions[1] : nullptr};
  derivative.looks_up = nested.looks_up;
  if (!nested.obstacle) return;
  derivative.problems.push_back({{}, "a derivative of a derivative cannot go through this construct"});
  derivative.problems.back().add(*nested.obstacle);
}

Module Pipeline::expand(const Request& request) {
  Module module(program_, *request.entry,
                [this](const Function& function) -> const Function& { return prepared(function); });
  module.mode = request.mode;
  module.form = request.form;
  module.form.width = 1;  // Until the analyses allow more.
  module.parameters = request.parameters;
  module.has_regions = request.has_regions;
  while (inline_active_calls(module, request.form)) {
  }
  return module;
}

analysis::Repeatability Pipeline::repeatability(const Request& request) {
  Module module = expand({request.entry, request.name, Mode::Joint, request.parameters, request.has_regions});
  const analysis::PointsTo points_to(module);
  return analysis::find_repeatability(module, analysis::ModRef(module, points_to));
}

Derivative Pipeline::differentiate(const Request& request) {
  Module module = expand(request);
  const analysis::PointsTo points_to(module);
  const analysis::Activity activity(module, points_to);
  Derivative derivative{activity.problems(), activity.has_dependent_output(), {}, {}};
  if (!derivative.problems.empty()) return derivative;
  const analysis::Homes homes(module, points_to, activity, options_.optimise);
  derivative.problems = find_unsupported(module, activity, homes);
  if (!derivative.problems.empty() || request.check_only) return derivative;
  const bool is_traced = request.is_traced && !request.form.is_nested && can_trace(module, activity, homes);
  with_activity(module, [&](const auto&, const auto& active) {
    for (Function* function : module.functions())
      if (raise_refusals(program_, *function, active)) clean_up(*function);
  });
  options_.optimise ? reshape(module) : keep_decisions(module);
  if (options_.optimise && request.form.is_plain() && request.form.direction == Direction::Reverse)
    allow_checkpoints(module);

  std::vector<Function*> functions = linearised(module, request, derivative);
  derivative.sweeps = {functions.front()};
  if (module.form.direction == Direction::Reverse) functions = transposed(module, functions, derivative.sweeps);
  if (is_traced) trace(module.form, functions, derivative);
  finish(module.form, functions, derivative);
  derivative.remarks = program_.take_remarks();
  return derivative;
}

}  // namespace ebb::transform
