#include "transform/linearise/support.h"

#include "llvm/Support/FormatVariadic.h"
#include "transform/linearise/linear_pullback.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Route;

constexpr const char* kNeedsTwin =
    "the {0} of the rule for '{1}' is not visibly linear, so it cannot serve {2} mode; write its twin with "
    "'ebb::with_{3}'";
constexpr const char* kNestedRule =
    "a derivative of a derivative cannot go through '{0}', which works on tensors or has a rule for the first order "
    "alone; write this part with scalars and standard containers";
constexpr const char* kNestedTwin =
    "a derivative of a derivative needs a pullback in the rule for '{0}'; write its twin with 'ebb::with_pullback'";
constexpr const char* kNestedPullback =
    "a derivative of a pullback or a Jacobian cannot go through the rule for '{0}'; use 'ebb::gradient', "
    "'ebb::reverse' or 'ebb::forward' for the inner derivative";
constexpr const char* kNestedFile =
    "a derivative of a derivative cannot go through '{0}', which is defined in another file; define it in a header";
constexpr const char* kNestedBytes =
    "a derivative of a derivative cannot go through a copy of raw bytes; copy through a pointer to the object's own "
    "type";
constexpr const char* kNestedClosure =
    "a derivative of a derivative cannot go through a rule whose closure stays in memory; let it capture only scalars";

bool is_active_call(const Op& op, const analysis::Homes& homes) {
  return ir::is_opaque_call(op) && op.attributes.callee->refusal() == nullptr && homes.is_active(op);
}

// A closure is destroyed when it has run, so it can run only once.
std::string why_rule_is_not_nested(const Function& callee, const Module& module, const BodiesOfRules& rules) {
  const auto found = rules.find(&callee);
  if (found == rules.end()) return llvm::formatv(kNestedRule, callee.name);
  if (module.form.direction == Direction::Forward) return "";
  if (found->second.pull == nullptr) return llvm::formatv(kNestedTwin, callee.name);
  return module.mode != Mode::Joint ? llvm::formatv(kNestedPullback, callee.name).str() : "";
}

std::string why_not_nested(const Op& op, const Module& module, const analysis::Homes& homes,
                           const BodiesOfRules& rules) {
  if (is_active_call(op, homes))
    return ir::is_tracked_call(op) ? why_rule_is_not_nested(*op.attributes.callee, module, rules)
                                   : llvm::formatv(kNestedFile, op.attributes.callee->name).str();
  if (op.is(Kind::Copy) && op.attributes.layout == nullptr && homes.route(op, 1) != Route::None) return kNestedBytes;
  return op.is(Kind::Local) && op.attributes.persistent ? kNestedClosure : "";
}

std::string why_unsupported(const Op& op, const Module& module, const analysis::Activity& activity,
                            const analysis::Homes& homes, const BodiesOfRules& rules) {
  const bool is_forward = module.form.direction == Direction::Forward;
  if (op.is(Kind::Custom) && op.attributes.differential != is_forward && activity.is_active(op.result()) &&
      !has_linear_closure(op))
    return is_forward ? llvm::formatv(kNeedsTwin, "pullback", op.attributes.text, "forward", "differential").str()
                      : llvm::formatv(kNeedsTwin, "differential", op.attributes.text, "reverse", "pullback").str();
  return module.form.is_nested ? why_not_nested(op, module, homes, rules) : "";
}

bool has_unseen_arithmetic(const Op& op, const analysis::Activity& activity, const analysis::Homes& homes) {
  return is_active_call(op, homes) ||
         (op.is(Kind::Custom) && activity.is_active(op.result()) && !has_linear_closure(op));
}

bool needs_one_direction(const Op& op, const analysis::Activity& activity, const analysis::Homes& homes) {
  const auto is_too_large = [&](const Value* value) { return value->type == Scalar::F80 && activity.is_active(value); };
  if (has_unseen_arithmetic(op, activity, homes) || llvm::any_of(op.results, is_too_large) ||
      llvm::any_of(op.operands, is_too_large))
    return true;
  if (op.is(Kind::Copy) && homes.route(op, 1) != Route::None &&
      (op.attributes.layout == nullptr || homes.route(op, 1) == Route::Keyed))
    return true;
  return llvm::is_contained({Kind::Load, Kind::Store, Kind::Copy, Kind::Fill}, op.kind) &&
         homes.route(op) == Route::Keyed;
}

bool has_any(Module& module, llvm::function_ref<bool(const Op&)> test) {
  bool found = false;
  for (const Function* function : module.functions())
    walk_forward(function->body(), [&](const Op& op) { found = found || test(op); });
  return found;
}

}  // namespace

std::vector<analysis::Problem> find_unsupported(Module& module, const analysis::Activity& activity,
                                                const analysis::Homes& homes, const BodiesOfRules& rules) {
  std::vector<analysis::Problem> problems;
  for (const Function* function : module.functions()) {
    walk_forward(function->body(), [&](const Op& op) {
      std::string reason = why_unsupported(op, module, activity, homes, rules);
      if (reason.empty()) return;
      problems.push_back({{}, std::move(reason)});
      problems.back().add(op.site);
    });
  }
  return problems;
}

bool can_use_vector_mode(Module& module, const analysis::Activity& activity, const analysis::Homes& homes) {
  return !has_any(module, [&](const Op& op) { return needs_one_direction(op, activity, homes); });
}

bool can_trace(Module& module, const analysis::Activity& activity, const analysis::Homes& homes) {
  return !has_any(module, [&](const Op& op) { return has_unseen_arithmetic(op, activity, homes); });
}

}  // namespace ebb::transform
