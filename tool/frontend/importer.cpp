#include "frontend/importer.h"

#include "frontend/cuda.h"
#include "frontend/directive_code.h"
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/summaries.h"
#include "frontend/tracking.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

QualType without_const_reference(QualType type) {
  const QualType object = type.getNonReferenceType();
  return object.isConstQualified() && object->isArithmeticType() ? object.getUnqualifiedType() : type;
}

}  // namespace

Signature by_value_signature(const FunctionDecl& declaration) {
  Signature signature = Signature::of(declaration);
  signature.result = without_const_reference(signature.result);
  for (QualType& parameter : signature.parameters) parameter = without_const_reference(parameter);
  return signature;
}

const ir::Function& Importer::import(const FunctionDecl& declaration) {
  const Rule* rule = rule_for(declaration);
  const ir::Function& imported =
      rule != nullptr && rule->is_scalar() ? by_value(declaration, *rule) : function(declaration);
  linker_.lower_pending();
  for (Importer* file : std::vector(linker_.files())) file->supplier_.resolve(imported);
  return imported;
}

const ir::Function& Importer::import_entry(const FunctionDecl& declaration) {
  const ir::Function& callee = import(declaration);
  ir::Builder builder(program_, callee.parameters);
  if (callee.has_body())
    for (auto [own, original] : llvm::zip_equal(builder.parameters(), callee.body().arguments))
      own->extent = original->extent;
  const ir::Values results = builder.call(callee, builder.parameters());
  return program_.add(ir::Function{callee.name, callee.parameters, callee.results, builder.finish(results), nullptr});
}

Linked Importer::elsewhere(const FunctionDecl& declaration) {
  if (!linker_.is_whole_program()) return {};
  if (const auto known = elsewhere_.find(declaration.getCanonicalDecl()); known != elsewhere_.end())
    return known->second;
  const Linked found = linker_.find(*this, declaration);
  return elsewhere_[declaration.getCanonicalDecl()] = found;
}

const Rule* Importer::rule_for(const FunctionDecl& declaration) {
  const Linked other = elsewhere(declaration);
  return other ? other.importer->rule_for(*other.function) : rules_.find(declaration);
}

bool Importer::is_visible(const FunctionDecl& declaration) {
  if (const Linked other = elsewhere(declaration)) return other.importer->is_visible(*other.function);
  if (has_mark(&declaration, Mark::NoDerivative)) return writes_state(declaration);
  if (declaration.isVariadic() || is_text_function(declaration)) return false;
  if (stand_ins_.find(declaration) != nullptr || supplier_.supplies_body(declaration)) return true;
  if (is_device_library(declaration)) return false;
  instantiate(sema_, declaration);
  return declaration.isDefined() && !declaration.getDefinition()->isInvalidDecl() && !declaration.isWeak();
}

Mentions& Importer::differentiated() {
  if (!differentiated_) differentiated_ = speller_.is_c() ? Mentions(is_users) : mentions_of_derivatives(sema_.Context);
  return *differentiated_;
}

bool Importer::uses_environment() {
  const auto uses_it = [](const FunctionDecl& callee) {
    const auto summary = summary_of(callee);
    return summary && summary->kind == Summary::Kind::Environment;
  };
  if (!uses_environment_)
    uses_environment_ = sema_.getLangOpts().RoundingMath || differentiated().any<FunctionDecl>(uses_it);
  return *uses_environment_;
}

// Of a [[no_derivative]] function. What it writes elsewhere than in its parameters is seen only in its body.
bool Importer::writes_state(const FunctionDecl& declaration) {
  if (declaration.isVariadic() || !is_users(declaration)) return false;
  instantiate(sema_, declaration);
  return declaration.isDefined() && Mentions(is_users).add(&declaration).any<VarDecl>([&](const VarDecl& variable) {
    return is_state(variable) && variants_.survey(sema_.Context).referred_to.contains(&variable);
  });
}

ir::Function& Importer::declare(const std::string& name, const Signature& signature, ir::Native native) {
  if (native.pure && native.origin == ir::Origin::Summarised && follows_environment()) native.pure = false;
  return program_.add(ir::Function{name, signature.ir_parameters(sema_.Context), signature.ir_results(sema_.Context),
                                   nullptr, std::make_shared<ir::Native>(std::move(native))});
}

const ir::Function& Importer::add(const std::string& name, const Signature& signature, ir::Native native,
                                  std::optional<ir::Refusal> refusal) {
  ir::Function& added = declare(name, signature, std::move(native));
  if (refusal) added.treatment = std::move(*refusal);
  return added;
}

const ir::Function& Importer::opaque(const FunctionDecl& declaration, const Signature& signature, bool dispatch) {
  return add(declaration.getNameAsString(), signature,
             describe_function(sema_.Context, speller_, declaration, signature, dispatch));
}

void Importer::lower_later(const FunctionDecl& definition, ir::Function& function) {
  lowered_.push_back(&definition);
  linker_.lower_later([this, &definition, &function] {
    lower_function(*this, definition, function);
    if (function.is_constant) function.treatment = {};
    // The cure for a construct is to change it, which the user cannot do in a library.
    if (function.refusal() != nullptr && named_library_of(definition) != nullptr)
      function.treatment = ir::Refusal{function.refusal()->site, no_derivative_for(definition)};
  });
}

const ir::Function& Importer::function(const FunctionDecl& declaration) {
  if (const ir::Function* known = functions_.lookup(declaration.getCanonicalDecl())) return *known;
  if (const Linked other = elsewhere(declaration)) return other.importer->function(*other.function);
  if (const FunctionDecl& other = supplier_.substitute(declaration); &other != &declaration) return function(other);
  const bool visible = is_visible(declaration);
  const Signature signature = Signature::of(declaration);
  ir::Native native = describe_function(sema_.Context, speller_, declaration, signature);
  if (!visible && !native.linker_name.empty()) native.origin = ir::Origin::Exported;
  const Rule* rule = rules_.find(declaration);
  const bool is_member = is_tracked_member(declaration);
  const bool has_general_rule = rule != nullptr && !rule->is_scalar();
  ir::Treatment treatment;
  if (is_member)
    treatment = track_member(speller_, declaration, native);
  else if (has_general_rule)
    treatment = track_rule(speller_, declaration, *rule, native);
  // A kernel is named in the file that asks for the derivative, and another need not have its header.
  const bool has_kernels = !linker_.is_whole_program() || asks_for_derivatives(sema_.Context);
  auto bilinear = has_kernels ? track_bilinear(speller_, declaration, native) : std::nullopt;
  ir::Function& function = declare(declaration.getNameAsString(), signature, std::move(native));
  functions_[declaration.getCanonicalDecl()] = &function;
  function.treatment = std::move(treatment);
  if (bilinear) {
    ir::Function& plain =
        declare(function.name, signature, describe_function(sema_.Context, speller_, declaration, signature));
    lower_later(*declaration.getDefinition(), plain);
    bilinear->expansion = &plain;
    function.treatment = std::move(*bilinear);
    return function;
  }
  if (has_general_rule) rules_of_[&function] = rule;
  function.is_layer = is_layer(declaration);
  function.is_constant = visible && has_mark(&declaration, Mark::NoDerivative);
  if (const FunctionDecl* stand_in = has_general_rule && !is_member ? stand_ins_.find(declaration) : nullptr)
    std::get<ir::TrackedRule>(function.treatment).expansion = &this->function(*stand_in);
  if (is_member || supplier_.intercept(declaration, function) || has_general_rule) return function;

  // The library's min and max come here when the reference that they return is kept; their bodies agree with their
  // rules.
  if (rule != nullptr && !(is_in_library(&declaration) && visible)) {
    function.treatment =
        ir::Refusal{nullptr, "the rule for '" + function.name +
                                 "' gives a value, but a reference to its result is kept here; copy the result"};
  } else if (const FunctionDecl* stand_in = visible ? stand_ins_.find(declaration) : nullptr) {
    lower_later(*stand_in, function);
  } else if (auto reason = stand_ins_.refusal(declaration)) {
    function.treatment = ir::Refusal{nullptr, std::move(*reason)};
  } else if (differs_on_device(declaration)) {
    function.treatment =
        ir::Refusal{nullptr, "'" + function.name +
                                 "' tests __CUDA_ARCH__, and Ebb reads only its host side; move that test into a "
                                 "function that has a '[[derivative_of]]' rule"};
  } else if (visible) {
    lower_later(*declaration.getDefinition(), function);
  }
  return function;
}

const ir::Function& Importer::by_value(const FunctionDecl& declaration, const Rule& rule) {
  if (const ir::Function* known = by_value_.lookup(declaration.getCanonicalDecl())) return *known;
  if (const Linked other = elsewhere(declaration)) return other.importer->by_value(*other.function, rule);
  const Signature signature = by_value_signature(declaration);
  ir::Native native = describe_function(sema_.Context, speller_, declaration, signature);
  // The library's mathematical functions touch no state but errno, and throw only outside their domain.
  if (native.origin == ir::Origin::Summarised &&
      llvm::all_of(signature.parameters, [](QualType type) { return type->isArithmeticType(); })) {
    native.pure = true;
    native.may_throw = native.may_throw && !declaration.isConstexpr();
    if (is_in_ebb(rule.function) && named_library_of(declaration) == nullptr) speller_.make_portable(native.call);
  }
  ir::Function& function = declare(declaration.getNameAsString(), signature, std::move(native));
  ir::Function& wrapper =
      program_.add(ir::Function{function.name, function.parameters, function.results, nullptr, nullptr});
  ir::Function& forward =
      rule.has_pullback && rule.in_forward_mode().has_differential ? program_.add(wrapper) : wrapper;
  function.treatment = ir::InlinedRule{&wrapper, &forward};
  rules_of_[&function] = &rule;
  by_value_[declaration.getCanonicalDecl()] = &function;
  linker_.lower_later([this, &wrapper, &forward, &rule, signature] {
    if (&forward != &wrapper) lower_rule(*this, rule.in_forward_mode(), signature, forward, /*differential=*/true);
    lower_rule(*this, rule, signature, wrapper, !rule.has_pullback);
  });
  return function;
}

const ir::Global* Importer::global(const VarDecl& variable) {
  const bool is_own = !variable.isExternallyVisible();
  const bool is_shared = linker_.is_whole_program();
  const ir::Global*& known =
      is_shared && !is_own ? linker_.shared_global(variable) : globals_[variable.getCanonicalDecl()];
  if (known != nullptr) return known;
  if (is_own && is_state(variable) && !escapes_) escapes_.emplace(sema_.Context, differentiated());
  const bool is_exposed = !is_own || (is_state(variable) && escapes_->includes(variable));
  return known = program_.add(
             describe_variable(sema_.Context, speller_, variable, may_be_region(variable), is_exposed, is_shared));
}

bool Importer::may_be_region(const VarDecl& variable) {
  if (!linker_.has_regions() || !variable.hasGlobalStorage() || is_in_library(&variable) || is_in_ebb(&variable) ||
      !reaches_known_floats(variable.getType()))
    return false;
  const auto* function = function_round(variable);
  if (function == nullptr && linker_.is_whole_program() && variable.isExternallyVisible()) return true;
  return (function == nullptr || compatible::is_pointer_or_reference(function->getReturnType())) &&
         variants_.survey(sema_.Context).referred_to.contains(variable.getCanonicalDecl());
}

}  // namespace ebb::frontend
