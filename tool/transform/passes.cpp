// Every pass, by name. pipeline.cpp gives their order.
#include "transform/compilation.h"
#include "transform/forms/as_program.h"
#include "transform/forms/separate_shares.h"
#include "transform/forms/trace_dependence.h"
#include "transform/forms/vector_mode.h"
#include "transform/linearise/guard_tangents.h"
#include "transform/linearise/linearise.h"
#include "transform/linearise/place_objects.h"
#include "transform/linearise/run_on_threads.h"
#include "transform/linearise/support.h"
#include "transform/prepare/count_loops.h"
#include "transform/prepare/inline_active.h"
#include "transform/prepare/mem2reg.h"
#include "transform/prepare/raise_refusals.h"
#include "transform/prepare/remove_dead_code.h"
#include "transform/prepare/simplify.h"
#include "transform/prepare/synchronisation.h"
#include "transform/reshape/carry_offsets.h"
#include "transform/reshape/checkpoints.h"
#include "transform/reshape/choices.h"
#include "transform/reshape/fuse_sweeps.h"
#include "transform/reshape/keep_decisions.h"
#include "transform/reshape/mark_readers.h"
#include "transform/reshape/overlaps.h"
#include "transform/reshape/prepare_to_vectorise.h"
#include "transform/reshape/scalar_replacement.h"
#include "transform/reshape/windows.h"
#include "transform/ties/check_hits.h"
#include "transform/ties/convergence.h"
#include "transform/ties/inline_tests.h"
#include "transform/ties/kinks.h"
#include "transform/ties/note_ties.h"
#include "transform/ties/short_cuts.h"
#include "transform/ties/squares.h"
#include "transform/tune/batch_calls.h"
#include "transform/tune/expand_powers.h"
#include "transform/tune/hoist_checks.h"
#include "transform/tune/skip_guards.h"
#include "transform/tune/skip_zero_work.h"
#include "transform/tune/split_boundaries.h"
#include "transform/tune/vector_calls.h"
#include "transform/tune/vectorise.h"

namespace ebb::transform {
namespace {

using namespace ir;

/// A pass that needs nothing but the function.
template <auto Transform>
void on_each(Compilation& c) {
  for (Function* function : c.functions()) Transform(c.program(), *function);
}

/// Cleans up each function that the callback says it has changed.
void clean_up_if(Compilation& c, llvm::function_ref<bool(Function&)> changes) {
  for (Function* function : c.functions())
    if (changes(*function)) c.preparation.clean_up(*function);
}

/// A pass on ties. The analyses are of the bodies as they were, so each function is rewritten before any is cleaned up.
template <auto Transform>
void on_ties(Compilation& c) {
  const TieContext context{c.module, c.analyses.activity(), c.analyses.mod_ref(), c.describe};
  std::vector<Function*> changed;
  for (Function* function : c.functions())
    if (Transform(context, *function)) changed.push_back(function);
  for (Function* function : changed) c.preparation.clean_up(*function);
}

// ---- On the program ----

void inline_active(Compilation& c) { inline_active_calls(c.module, c.request.form, c.analyses, c.preparation); }

// A call that throws hands nothing on, so each round leaves less that is active.
void raise_all_refusals(Compilation& c) {
  for (;; c.analyses.invalidate()) {
    const analysis::Activity& activity = c.analyses.activity();
    c.derivative.depends_on_input |= activity.has_dependent_output();
    c.derivative.problems = find_certain_refusals(c.module.entry(), activity);
    if (!c.derivative.problems.empty()) return;
    const std::vector<Function*> changed = raise_refusals(c.module, activity, c.describe);
    if (changed.empty()) return;
    for (Function* function : changed) c.preparation.clean_up(*function);
  }
}

void check(Compilation& c) {
  const analysis::Activity& activity = c.analyses.activity();
  llvm::append_range(c.derivative.problems, activity.problems());
  c.derivative.depends_on_input |= activity.has_dependent_output();
  if (!c.derivative.problems.empty()) return;
  c.derivative.problems = find_unsupported(c.module, activity, c.analyses.homes(), c.request.rules);
  c.can_trace = c.request.is_traced && !c.request.form.is_nested && can_trace(c.module, activity, c.analyses.homes());
}

void fuse(Compilation& c) {
  const analysis::FusionPlan plan(c.module, c.analyses.mod_ref(), c.analyses.activity());
  if (plan.empty()) return;
  fuse_sweeps(c.module, plan, c.analyses.activity());
  prepare_to_vectorise(c.program(), c.module.entry());
}

// ---- Differentiation ----

void linearise_module(Compilation& c) {
  analysis::Analyses& known = c.analyses;
  if (c.request.form.width > 1 && !c.options().check_finite &&
      can_use_vector_mode(c.module, known.activity(), known.homes()))
    c.module.form.width = c.request.form.width;
  const analysis::Availability availability(c.module, known.mod_ref());
  c.derivative.changes = analysis::Changes(c.module, known.mod_ref());
  c.derivative.direction = c.module.form.direction;
  c.derivative.width = c.module.form.width;
  const Facts facts{known.points_to(),    known.activity(), known.homes(),  availability,
                    c.derivative.changes, c.describe,       c.request.rules};
  c.sweeps = linearise(c.module, facts, c.options().optimise);
  Function& entry = *c.sweeps.front();
  entry.name = c.request.name;
  entry.exported = c.module.mode == Mode::Exported;
  if (c.module.form.direction == Direction::Forward)
    entry.name = entry.exported ? exported_tangent(entry.name) : entry.name + "_tangent";
  c.derivative.sweeps = {&entry};
}

void place(Compilation& c) {
  const std::vector<Function*> functions = c.functions();
  for (Function* function : functions) {
    const bool is_reversed_here = function == functions.front() && c.module.form.direction == Direction::Reverse;
    place_objects(c.program(), *function, is_reversed_here ? c.module.mode : Mode::Split);
  }
}

void transpose_all(Compilation& c) {
  const std::vector<Sweeps> all = transpose(c.module, c.functions(), c.options().optimise);
  c.derivative.sweeps = all.front();
  c.sweeps.clear();
  for (const Sweeps& sweeps : all)
    for (Function* function : {sweeps.forward, sweeps.reverse})
      if (function != nullptr) c.sweeps.push_back(function);
}

// The copies are finished here, as no later pass but the widening applies to them.
void trace(Compilation& c) {
  const auto [forward, reverse] = c.derivative.sweeps;
  const Tracing tracing = trace_dependence(c.program(), reverse != nullptr ? *reverse : *forward, c.sweeps);
  for (Function* function : tracing.functions) {
    c.preparation.clean_up(*function);
    pin_contractions(c.program(), *function);
    c.preparation.after("trace", *function);
  }
  if (c.module.form.width > 1) use_vector_mode(c.program(), tracing.functions, /*is_unguarded=*/false);
  c.derivative.traced = tracing.functions.front();
  c.derivative.traced_bits = tracing.bits;
}

// ---- On the derivative ----

void batch(Compilation& c) {
  for (Function* function : c.functions()) {
    if (!batch_calls(c.program(), *function)) continue;
    remove_dead_code(c.program(), *function);
    vectorise(c.program(), *function, /*vector_math=*/true);
  }
}

void separate(Compilation& c) {
  c.sweeps = c.functions();
  llvm::append_range(c.sweeps, separate_shares(c.program(), c.sweeps));
}

void nest(Compilation& c) {
  const Nested nested = as_program(c.program(), c.functions(), c.module.form.direction);
  c.sweeps = nested.functions;
  c.derivative.sweeps = {c.sweeps[0], c.derivative.sweeps.reverse != nullptr ? c.sweeps[1] : nullptr};
  c.derivative.looks_up = nested.looks_up;
  if (!nested.obstacle) return;
  c.derivative.problems.push_back({{}, "a derivative of a derivative cannot go through this construct"});
  c.derivative.problems.back().add(*nested.obstacle);
}

constexpr auto kPasses = std::to_array<Pass>({
    {"mem2reg", on_each<mem2reg>},
    {"simplify",
     [](Compilation& c) {
       for (Function* f : c.functions()) simplify(c.program(), *f, c.options().optimise);
     }},
    {"remove-dead-code", on_each<remove_dead_code>},
    {"count-loops", on_each<count_loops>},
    {"split-teams",
     [](Compilation& c) {
       split_teams(c.program(), c.module.entry(), [&](Function& f) { c.preparation.clean_up(f); });
     }},
    {"settle-directives", on_each<settle_directives>},
    {"clean-up", [](Compilation& c) { clean_up_if(c, [](Function&) { return true; }); }},

    {"inline", inline_active},
    {"raise-refusals", raise_all_refusals},
    {"check", check},
    {"inline-tests", on_ties<inline_tests>},
    {"note-ties", on_ties<note_ties>},
    {"align-kinks", on_ties<align_kinks>},
    {"smooth-squares", on_ties<smooth_squares>},
    {"check-hits", on_ties<check_hits>},
    {"watch-convergence", on_ties<watch_convergence>},
    {"take-general-paths", on_ties<take_general_paths>},
    {"peel-recursion",
     [](Compilation& c) {
       if (peel_recursion(c.module)) c.preparation.clean_up(c.module.entry());
     }},
    {"unfold-recursion",
     [](Compilation& c) { clean_up_if(c, [&](Function& f) { return unfold_recursion(c.module, f); }); }},
    {"mark-readers",
     [](Compilation& c) {
       for (Function* caller : mark_readers(c.module)) c.preparation.clean_up(*caller);
     }},
    {"carry-offsets",
     [](Compilation& c) { clean_up_if(c, [&](Function& f) { return carry_offsets(c.program(), f); }); }},
    {"scalar-replacement",
     [](Compilation& c) {
       clean_up_if(c, [&](Function& f) { return replace_scalars(c.program(), f, c.analyses.points_to()); });
     }},
    {"mark-decisions",
     [](Compilation& c) {
       mark_decisions(c.module, c.analyses.mod_ref(), c.options().optimise && !c.options().exact_order);
     }},
    {"save-winners",
     [](Compilation& c) {
       clean_up_if(c, [&](Function& f) { return save_winners(c.program(), f, c.analyses.activity()); });
     }},
    {"fuse-sweeps", fuse},
    {"allow-checkpoints",
     [](Compilation& c) { allow_checkpoints(c.module, c.analyses.mod_ref(), c.analyses.homes()); }},
    {"open-windows", [](Compilation& c) { open_windows(c.module, c.analyses.mod_ref(), c.analyses.homes()); }},
    {"rule-out-overlaps",
     [](Compilation& c) { rule_out_overlaps(c.module, c.analyses.mod_ref(), c.analyses.activity()); }},

    {"linearise", linearise_module},
    {"guard-tangents", [](Compilation& c) { guard_tangents(c.program(), c.functions(), c.module.form.is_nested); }},
    {"place-objects", place},
    {"hoist-checks", on_each<hoist_checks>},
    {"run-on-threads",
     [](Compilation& c) {
       for (Function* f : c.functions()) run_on_threads(c.program(), *f, c.module.form.direction == Direction::Reverse);
     }},
    {"transpose", transpose_all},
    {"trace", trace},

    {"pin-contractions", on_each<pin_contractions>},
    {"check-finite",
     [](Compilation& c) {
       for (Function* f : c.functions()) check_finite(c.program(), *f, c.describe);
     }},
    {"expand-powers", on_each<expand_powers>},
    {"split-boundaries", on_each<split_boundaries>},
    {"skip-zero-work", on_each<skip_zero_work>},
    {"vectorise",
     [](Compilation& c) {
       for (Function* f : c.functions()) vectorise(c.program(), *f, !c.options().exact_order);
     }},
    {"batch-calls", batch},
    {"keep-ties", [](Compilation& c) { keep_ties(c.program(), c.functions()); }},
    {"skip-guards", on_each<skip_guards>},
    {"separate-shares", separate},
    {"vector-mode", [](Compilation& c) { use_vector_mode(c.program(), c.functions(), c.module.form.is_unguarded); }},
    {"nest", nest},
});

}  // namespace

llvm::ArrayRef<Pass> all_passes() { return kPasses; }

const Pass* find_pass(llvm::StringRef name) {
  const auto* found = llvm::find_if(kPasses, [&](const Pass& pass) { return pass.name == name; });
  return found != kPasses.end() ? found : nullptr;
}

}  // namespace ebb::transform
