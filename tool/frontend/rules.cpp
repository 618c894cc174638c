#include "frontend/rules.h"

#include "frontend/deduction.h"
#include "frontend/native.h"
#include "frontend/structure.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// Each has a bit in a mask, as has the address of the result.
constexpr std::size_t kMostParameters = 63;

// The functions and function templates that a rule's argument names.
llvm::SmallVector<NamedDecl*> named_by(Sema& sema, Expr* target) {
  target = target->IgnoreParens();
  if (auto* address = dyn_cast<UnaryOperator>(target)) target = address->getSubExpr()->IgnoreParens();
  if (auto* reference = dyn_cast<DeclRefExpr>(target)) return {reference->getDecl()};
  auto* set = dyn_cast<OverloadExpr>(target);
  if (set == nullptr) return {};
  if (set->hasExplicitTemplateArgs() && !set->isInstantiationDependent())
    if (FunctionDecl* instance = sema.ResolveSingleFunctionTemplateSpecialization(set)) return {instance};
  return llvm::map_to_vector(set->decls(), [](NamedDecl* found) { return found->getUnderlyingDecl(); });
}

Rule::Parameter classify(QualType type, const ParmVarDecl* own, const ParmVarDecl& in_rule) {
  const bool is_scalar = passed(type)->isRealFloatingType();
  if (!reaches_floats(type) || (own != nullptr && has_mark(own, Mark::NoDerivative))) return Rule::Parameter::Passive;
  if (has_mark(&in_rule, Mark::NoDerivative)) return Rule::Parameter::Refused;
  if (is_scalar) return Rule::Parameter::Differentiable;
  const bool is_owned = !passed(type)->isLValueReferenceType() && !find_borrowed(type.getNonReferenceType(), true);
  return is_owned ? Rule::Parameter::Structured : Rule::Parameter::InMemory;
}

const NamedDecl* member_named(const CXXRecordDecl& record, llvm::StringRef name) {
  return record.lookup(&record.getASTContext().Idents.get(name)).front();
}

std::string expected_pullback(const PrintingPolicy& policy, QualType cotangent, llvm::ArrayRef<QualType> inputs) {
  const std::string takes = cotangent->isVoidType() ? "nothing" : "one '" + cotangent.getAsString(policy) + "'";
  if (inputs.empty()) return "take " + takes + " and return nothing";
  const bool are_scalars = llvm::all_of(inputs, [](QualType type) { return type->isRealFloatingType(); });
  const auto names = llvm::map_to_vector(inputs, [&](QualType type) { return "'" + type.getAsString(policy) + "'"; });
  return "take " + takes + " and return " +
         (inputs.size() == 1 ? "one derivative" : "a std::tuple of " + std::to_string(inputs.size()) + " derivatives") +
         (are_scalars ? "" : ": " + llvm::join(names, ", "));
}

std::string expected_differential(const PrintingPolicy& policy, QualType tangent, llvm::ArrayRef<QualType> inputs) {
  const auto quote = [&](QualType type) { return "'" + type.getAsString(policy) + "'"; };
  return "take " + (inputs.empty() ? "nothing" : llvm::join(llvm::map_to_vector(inputs, quote), ", ")) +
         " and return " + (tangent->isVoidType() ? "nothing" : "one " + quote(tangent));
}

// Its arguments are the type of the value, then those of the closures.
const ClassTemplateSpecializationDecl* as_result_of_rule(QualType type, Rule& rule) {
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const std::string name = instance != nullptr ? instance->getSpecializedTemplate()->getQualifiedNameAsString() : "";
  rule.has_pullback = name == "ebb::WithPullback" || name == "ebb::WithDerivatives";
  rule.has_differential = name == "ebb::WithDifferential" || name == "ebb::WithDerivatives";
  return rule.has_pullback || rule.has_differential ? instance : nullptr;
}

// A capture that could dangle, or change, before the closure runs: `at_once`, as the rule returns, or later.
const FieldDecl* borrowed_capture(QualType closure, bool at_once) {
  const CXXRecordDecl* record = closure->getAsCXXRecordDecl();
  if (record == nullptr) return nullptr;
  const auto found = llvm::find_if(record->fields(), [&](const FieldDecl* field) {
    const QualType type = field->getType();
    if (at_once) return type->isReferenceType();
    const bool is_view = as_standard(type, "span") != nullptr || as_standard(type, "reference_wrapper") != nullptr;
    return type->isReferenceType() || is_view ||
           (type->isPointerType() && !type->isFunctionPointerType() && reaches_floats(type));
  });
  return found != record->field_end() ? *found : nullptr;
}

std::string quoted(const NamedDecl& declaration) { return "'" + declaration.getQualifiedNameAsString() + "'"; }

}  // namespace

void instantiate(Sema& sema, const FunctionDecl& function) {
  auto* changed = const_cast<FunctionDecl*>(&function);
  if (function.isDefined()) return;
  if (function.isImplicitlyInstantiable())
    sema.InstantiateFunctionDefinition(function.getLocation(), changed, true);
  else if (function.isDefaulted() && !function.isDeleted())
    sema.MarkFunctionReferenced(function.getLocation(), changed);
}

Rules::Rules(Sema& sema, Diagnostics& diagnostics, llvm::ArrayRef<MarkedFunction> marked)
    : sema_(sema), diagnostics_(diagnostics) {
  for (const MarkedFunction& entry : marked) {
    if (entry.mark != Mark::DerivativeOf) continue;
    marked_.push_back(entry);
    FunctionDecl* rule = entry.function->getCanonicalDecl();
    for (Expr* target : entry.targets) {
      for (const NamedDecl* named : named_by(sema, target)) {
        auto& entries = by_target_[named->getCanonicalDecl()];
        if (llvm::none_of(entries, [&](const Entry& other) { return other.rule == rule; }))
          entries.push_back({rule, entry.location});
      }
    }
  }
}

void Rules::check() {
  for (const MarkedFunction& entry : marked_) {
    if (entry.function->isTemplated()) continue;
    const Signature signature = Signature::of(*entry.function);
    for (Expr* target : entry.targets) {
      const auto candidates = named_by(sema_, target);
      bool fits = false;
      for (NamedDecl* candidate : candidates) {
        const FunctionDecl* function = specialise(sema_, candidate, signature.parameters);
        fits = fits || function != nullptr;
        if (function != nullptr) find(*function);
      }
      if (fits) continue;
      diagnostics_.error(entry.function->getLocation(),
                         "the parameters of rule " + quoted(*entry.function) +
                             " are not those of the function that it is the derivative of");
      if (candidates.size() == 1)
        diagnostics_.note(candidates.front()->getLocation(), quoted(*candidates.front()) + " is declared here");
    }
  }
}

std::vector<const FunctionDecl*> Rules::targets() const {
  std::vector<const FunctionDecl*> found;
  for (const Decl* target : llvm::make_first_range(by_target_)) {
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(target))
      llvm::append_range(found, pattern->specializations());
    else if (const auto* function = dyn_cast<FunctionDecl>(target))
      found.push_back(function);
  }
  return found;
}

const Rule* Rules::find(const FunctionDecl& function) {
  const FunctionDecl* key = function.getCanonicalDecl();
  if (!found_.contains(key)) {
    auto rule = match(function);
    found_[key] = std::move(rule);
  }
  return found_[key].get();
}

std::unique_ptr<Rule> Rules::match(const FunctionDecl& function) {
  llvm::SmallVector<Entry, 2> entries(by_target_.lookup(function.getCanonicalDecl()));
  if (const FunctionTemplateDecl* primary = function.getPrimaryTemplate())
    llvm::append_range(entries, by_target_.lookup(primary->getCanonicalDecl()));
  // The user's own function may have the name of one of libc's.
  if (function.isExternC() && function.isDefined() && !is_in_library(function.getDefinition()))
    llvm::erase_if(entries, [](const Entry& entry) { return is_in_ebb(entry.rule); });
  if (entries.empty()) return nullptr;

  const Signature signature = Signature::of(function);
  std::unique_ptr<Rule> chosen;
  SourceLocation first;
  for (const Entry& entry : entries) {
    NamedDecl* candidate = entry.rule->getDescribedFunctionTemplate();
    FunctionDecl* rule = specialise(sema_, candidate != nullptr ? candidate : entry.rule, signature.parameters,
                                    function.getTemplateSpecializationArgs());
    if (rule == nullptr) continue;
    std::unique_ptr<Rule> found = describe(function, *rule);
    if (!found) return nullptr;
    if (!chosen) {
      chosen = std::move(found);
      first = entry.location;
      continue;
    }
    const bool are_twins = !chosen->twin && chosen->has_pullback != found->has_pullback &&
                           chosen->has_differential != found->has_differential;
    if (!are_twins || chosen->parameters != found->parameters) {
      diagnostics_.error(entry.location, are_twins
                                             ? "this rule and its twin mark different parameters '[[no_derivative]]'"
                                             : "second rule for the derivative of " + quoted(function));
      diagnostics_.note(first, "the first is here");
      return nullptr;
    }
    if (found->has_pullback) std::swap(chosen, found);
    chosen->twin = std::move(found);
  }
  return chosen;
}

// A differential that has a pullback beside it is never kept.
bool Rules::check_captures(const FunctionDecl& declaration, const Rule& rule) {
  const auto closures = cast<ClassTemplateSpecializationDecl>(declaration.getReturnType()->getAsCXXRecordDecl())
                            ->getTemplateArgs()
                            .asArray()
                            .drop_front();
  for (const auto [i, closure] : llvm::enumerate(closures)) {
    const bool is_differential = i == 0 && rule.has_differential;
    const FieldDecl* capture = borrowed_capture(closure.getAsType(), is_differential && rule.has_pullback);
    if (capture == nullptr) continue;
    const char* kind = is_differential ? "differential" : "pullback";
    diagnostics_.error(declaration.getLocation(),
                       "rule " + quoted(declaration) + " has a " + kind + " that borrows what it captures");
    diagnostics_.note(capture->getLocation(),
                      llvm::Twine("capture the value: this may be gone, or changed, when the ") + kind + " runs");
    return false;
  }
  return true;
}

std::unique_ptr<Rule> Rules::describe(const FunctionDecl& function, FunctionDecl& declaration) {
  instantiate(sema_, declaration);
  const auto fault = [&](const llvm::Twine& text) {
    diagnostics_.error(declaration.getLocation(), "rule " + quoted(declaration) + " " + text);
    return nullptr;
  };
  if (declaration.isInvalidDecl()) return nullptr;
  auto rule = std::make_unique<Rule>();
  const auto* result = as_result_of_rule(declaration.getReturnType(), *rule);
  if (result == nullptr)
    return fault(
        "must return 'ebb::with_pullback(value, pullback)', or 'ebb::with_differential' or "
        "'ebb::with_derivatives'");
  const QualType value = passed(function.getReturnType());
  const QualType given = result->getTemplateArgs()[0].getAsType();
  if (given.getCanonicalType() != value && !(given->isArithmeticType() && value->isArithmeticType()))
    return fault("gives a value of type '" + given.getAsString() + "', but " + quoted(function) + " returns '" +
                 function.getReturnType().getAsString() + "'");
  if (!check_captures(declaration, *rule)) return nullptr;

  rule->function = &declaration;
  const Signature signature = Signature::of(function);
  const std::size_t objects = signature.parameters.size() - function.getNumParams();
  llvm::SmallVector<QualType> inputs;
  for (const auto [i, type] : llvm::enumerate(signature.parameters)) {
    rule->parameters.push_back(
        classify(type, i < objects ? nullptr : function.getParamDecl(i - objects), *declaration.getParamDecl(i)));
    if (llvm::is_contained({Rule::Parameter::Differentiable, Rule::Parameter::Structured}, rule->parameters.back()))
      inputs.push_back(passed(type).getNonReferenceType().getUnqualifiedType());
    if (rule->parameters.back() == Rule::Parameter::InMemory && holds_only_wholes(type.getNonReferenceType()))
      return fault("is for a function that may change a '" + type.getNonReferenceType().getAsString() +
                   "'; take it by const reference, and return the new value");
  }
  const auto is_passed_as_scalar = [](const auto& pair) {
    return std::get<0>(pair) == Rule::Parameter::Passive || passed(std::get<1>(pair))->isRealFloatingType();
  };
  const bool is_scalar = value->isRealFloatingType() &&
                         llvm::all_of(llvm::zip_equal(rule->parameters, signature.parameters), is_passed_as_scalar);
  if (!is_scalar && (compatible::is_pointer_or_reference(signature.result) || find_borrowed(value, true)))
    return fault("is for a function whose result does not own its values; return them by value");
  if (!is_scalar && signature.parameters.size() > kMostParameters)
    return fault("has more than " + llvm::Twine(kMostParameters) + " parameters; gather some in a struct");

  const QualType cotangent = reaches_floats(value) ? value : sema_.Context.VoidTy;
  const CXXRecordDecl* checked =
      check_closures(is_scalar ? "ScalarRule" : "GeneralRule", declaration, cotangent, inputs);
  const auto fits = [&](llvm::StringRef closure) {
    return checked != nullptr && !cast<EnumConstantDecl>(member_named(*checked, closure))->getInitVal().isZero();
  };
  const PrintingPolicy policy = sema_.getPrintingPolicy();
  if (rule->has_pullback && !fits("kPullbackFits"))
    return fault("has a pullback that does not " + expected_pullback(policy, cotangent, inputs));
  if (!fits("kDifferentialFits"))
    return fault("has a differential that does not " + expected_differential(policy, cotangent, inputs));
  if (is_scalar) {
    rule->value = cast<FunctionDecl>(member_named(*checked, "value"));
    rule->pull = cast<FunctionDecl>(member_named(*checked, "pull"));
    rule->push = cast<FunctionDecl>(member_named(*checked, "push"));
  }
  return rule;
}

const CXXRecordDecl* Rules::check_closures(llvm::StringRef checker, const FunctionDecl& rule, QualType cotangent,
                                           llvm::ArrayRef<QualType> inputs) {
  const SourceLocation at = rule.getLocation();
  llvm::SmallVector<QualType> types{rule.getReturnType(), cotangent};
  llvm::append_range(types, inputs);
  TemplateArgumentListInfo arguments(at, at);
  for (const QualType type : types)
    arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(TemplateArgument(type), {}, at));
  const TemplateName name(cast<TemplateDecl>(find_in_runtime(sema_.Context, checker)));
  const QualType type = compatible::instance_of(sema_, name, at, arguments);
  if (type.isNull() || !sema_.isCompleteType(at, type)) return nullptr;
  const CXXRecordDecl* instance = type->getAsCXXRecordDecl();
  return instance->isInvalidDecl() ? nullptr : instance;
}

}  // namespace ebb::frontend
