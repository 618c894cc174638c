#include "transform/pipeline.h"

namespace ebb::transform {
namespace {

using ir::Direction;

// What a step may ask of the derivative that is being made.
enum Condition : std::uint16_t {
  kAlways = 0,
  kOptimised = 1,
  kInexact = 2,  ///< It may round otherwise than the function does.
  kForward = 4,
  kReverse = 8,
  kOutermost = 16,
  kNested = 32,
  kOrdinary = 64,  ///< It is outermost, for one direction, and for the host.
  kReschedulable = 128,
  kTuned = 256,  ///< Ordinary and optimised, with no checks for NaN.
  kChecked = 512,
  kTraced = 1024,
  kVectorMode = 2048,
  kNotesTies = 4096,
};

struct Step {
  llvm::StringLiteral pass;
  unsigned conditions = kAlways;
  bool verifies = false;  ///< Even in a user's build.
};

constexpr auto kSteps = std::to_array<Step>({
    // At a tie, make the path that is taken the one whose derivative is the function's.
    {"inline-tests"},
    {"note-ties", kNotesTies},
    {"align-kinks"},
    {"smooth-squares"},
    {"check-hits"},
    {"watch-convergence"},
    {"take-general-paths", kAlways, true},

    // Reshape the program, with its values unchanged, into one whose derivative is cheaper.
    {"peel-recursion", kOptimised | kReschedulable},
    {"unfold-recursion", kOptimised},
    {"mark-readers", kOptimised},
    {"carry-offsets", kOptimised},
    {"scalar-replacement", kOptimised},
    {"mark-decisions"},  // While each search is still plainly a choice of the best.
    {"save-winners", kOptimised},
    {"fuse-sweeps", kOptimised | kReschedulable, true},
    {"allow-checkpoints", kOptimised | kOrdinary | kReverse},
    {"open-windows", kOptimised | kOrdinary},
    {"rule-out-overlaps", kOptimised | kOrdinary | kReverse, true},

    {"linearise"},
    {"guard-tangents", kForward},
    {"place-objects", kOptimised | kOutermost},  // The outer derivative places those of a nested one.
    {"hoist-checks", kOptimised},
    {"remove-dead-code", kAlways, true},  // The tape is planned from what is left.
    {"run-on-threads", kOrdinary, true},
    {"transpose", kReverse, true},
    {"trace", kTraced},

    // A vector is for iterations or for directions, and a nested derivative leaves both to the outer one.
    {"clean-up", kAlways, true},
    {"pin-contractions", kOutermost},
    {"check-finite", kChecked | kOutermost, true},
    {"expand-powers", kTuned | kInexact},
    {"split-boundaries", kTuned},
    {"skip-zero-work", kTuned},
    {"clean-up", kTuned},
    {"hoist-checks", kTuned},  // The interior of a stencil has lost its branches.
    {"vectorise", kTuned},
    {"batch-calls", kTuned | kInexact},
    {"keep-ties", kTuned | kInexact},
    {"skip-guards", kTuned},
    {"remove-dead-code", kTuned, true},
    {"separate-shares", kOrdinary, true},  // No other pass need know how threads share their adjoints.
    {"vector-mode", kVectorMode},
    {"nest", kNested, true},
});

unsigned conditions_of(const Compilation& c) {
  const ir::Form& form = c.module.form;
  const Options& options = c.options();
  // Until linearisation has granted a width or not, it is the one that was asked for.
  const bool is_ordinary = (c.sweeps.empty() ? c.request.form : form).is_ordinary();
  const auto flag = [](bool holds, Condition condition) { return holds ? unsigned{condition} : 0U; };
  return flag(options.optimise, kOptimised) | flag(!options.exact_order, kInexact) |
         (form.direction == Direction::Forward ? kForward : kReverse) | (form.is_nested ? kNested : kOutermost) |
         flag(is_ordinary, kOrdinary) | flag(c.module.may_reschedule(), kReschedulable) |
         flag(is_ordinary && options.optimise && !options.check_finite, kTuned) | flag(options.check_finite, kChecked) |
         flag(c.can_trace, kTraced) | flag(form.width > 1, kVectorMode) | flag(c.request.notes_ties, kNotesTies);
}

}  // namespace

Compilation Pipeline::start(const Request& request) {
  return {request, preparation_,
          [this](const ir::Function& function) -> const ir::Function& { return prepared(function); }, describe_};
}

analysis::Repeatability Pipeline::repeatability(const Request& request) {
  const Request joint{request.entry, request.name, ir::Mode::Joint, request.parameters, request.has_regions};
  Compilation compilation = start(joint);
  compilation.run(*find_pass("inline"), /*verifies=*/true);
  return analysis::find_repeatability(compilation.module, compilation.analyses.mod_ref());
}

Derivative Pipeline::differentiate(const Request& request) {
  Compilation compilation = start(request);
  compilation.run(*find_pass("inline"), /*verifies=*/true);
  compilation.run(*find_pass("raise-refusals"), /*verifies=*/false);
  compilation.run(*find_pass("check"), /*verifies=*/false);
  if (!compilation.derivative.problems.empty() || request.check_only) return std::move(compilation.derivative);
  for (const Step& step : kSteps)
    if ((step.conditions & ~conditions_of(compilation)) == 0) compilation.run(*find_pass(step.pass), step.verifies);
  // Those on a nested derivative come with those on the one round it.
  if (!request.form.is_nested) compilation.derivative.remarks = preparation_.program().take_remarks();
  return std::move(compilation.derivative);
}

}  // namespace ebb::transform
