#include "driver/nesting.h"

#include "driver/nested_rules.h"
#include "frontend/importer.h"
#include "frontend/speller.h"
#include "frontend/structure.h"
#include "ir/builder.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "transform/forms/as_program.h"

namespace ebb::driver {
namespace {

using namespace clang;
using ir::InnerCall;

constexpr std::array kSweepLayers{"TapeEnd", "Recorder", "ShadowBuffers", "KeyedAdjoints", "Sweep"};

// The members of the runtime's Sweep that its operators call.
struct SweepMember {
  llvm::StringLiteral name;
  InnerCall call = InnerCall::Other;
  bool keeps_shadow = false;  ///< Its argument points to a structure that holds one.
};

constexpr std::array<SweepMember, 9> kSweepMembers{{{"Sweep", InnerCall::Begins},
                                                    {"~Sweep", InnerCall::Ends},
                                                    {"add_argument", InnerCall::Other, true},
                                                    {"find", InnerCall::Finds},
                                                    {"find_run", InnerCall::Finds},
                                                    {"adjoint_of", InnerCall::FindsCell},
                                                    {"open_for_writing"},
                                                    {"is_written"},
                                                    {"avoid"}}};

void describe_bookkeeping(InnerCall call, ir::Native& native) {
  native.origin = ir::Origin::Runtime;
  native.inner = call;
  native.parameters.assign(native.parameters.size(), {});
}

// Gives whether the member is one of those.
bool describe_sweep_member(llvm::StringRef name, ir::Native& native) {
  const auto* found = llvm::find_if(kSweepMembers, [&](const SweepMember& known) { return known.name == name; });
  if (found == kSweepMembers.end()) return false;
  describe_bookkeeping(found->call, native);
  if (found->keeps_shadow) native.parameters[1] = {.pointers = true, .kept = true};
  return true;
}

constexpr std::array kOperators{
    "gradient", "value_and_gradient",      "value_with_pullback", "reverse", "forward",
    "jacobian", "value_with_differential", "value_and_jacobian",  "hessian", "hessian_vector_product"};

struct Refused {
  const char* name;
  const char* scope;
  const char* reason;
};

constexpr const char* kSparse =
    "a sparse matrix of derivatives has no derivative itself; use 'ebb::jacobian' or 'ebb::hessian' here";
constexpr std::array<Refused, 3> kRefused{
    {{"sparse_jacobian", "ebb", kSparse},
     {"sparse_hessian", "ebb", kSparse},
     {"beyond_order", "ebb::detail",
      "this derivative is of a higher order than 'ebb::implicit' was asked to give; raise it, as in "
      "'ebb::implicit<residual, 3>'"}}};

bool is_named(const NamedDecl& declaration, llvm::StringRef name, llvm::StringRef scope) {
  const auto* space = dyn_cast<NamespaceDecl>(declaration.getDeclContext());
  if (space != nullptr && space->isAnonymousNamespace()) space = dyn_cast<NamespaceDecl>(space->getParent());
  return space != nullptr && declaration.getIdentifier() != nullptr && declaration.getName() == name &&
         space->getQualifiedNameAsString() == scope;
}

bool is_operator(const FunctionDecl& function) {
  if (const auto* owner = dyn_cast<CXXRecordDecl>(function.getDeclContext()))
    return function.getOverloadedOperator() == OO_Call &&
           (is_named(*owner, "Pullback", "ebb") || is_named(*owner, "Differential", "ebb"));
  return llvm::any_of(kOperators, [&](const char* name) { return is_named(function, name, "ebb"); });
}

void change_native(ir::Function& function, llvm::function_ref<void(ir::Native&)> change) {
  auto native = std::make_shared<ir::Native>(*function.native);
  change(*native);
  function.native = std::move(native);
}

// The function, and all that it may call or that may take the place of a call.
llvm::SetVector<const ir::Function*> reached_from(const ir::Function& root) {
  llvm::SetVector<const ir::Function*> found;
  found.insert(&root);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const ir::Function& function = *found[i];
    if (const ir::InlinedRule* rule = function.rule())
      for (const ir::Function* wrapper : {rule->reverse, rule->forward}) found.insert(wrapper);
    if (!function.has_body()) continue;
    ir::walk(function.body(), [&](const ir::Op& op) {
      if (op.attributes.callee != nullptr) found.insert(op.attributes.callee);
    });
  }
  return found;
}

// late(Request*, sweep, slots)
ir::Values call_forward(ir::Builder& b, const transform::Request& request, const ir::Function& sweep) {
  ir::Value* slots = b.load(ir::kPointer, b.parameters()[2]);
  ir::Values passed{b.parameters()[1]};
  const auto field = [&](std::size_t slot, std::int64_t word, ir::Type type) {
    return b.load(type,
                  b.offset(slots, static_cast<std::int64_t>(sizeof(detail::Slot) * slot) + word * ir::kPointer.size()));
  };
  for (const std::size_t i : llvm::seq(request.parameters.size())) passed.push_back(field(i, 0, ir::kPointer));
  for (const auto [i, parameter] : llvm::enumerate(request.parameters)) {
    if (ir::has_shadow(parameter.role)) passed.push_back(field(i, 1, ir::kPointer));
    if (parameter.is_counted)
      passed.append({b.make(ir::Kind::Distance, ir::kIndex, {passed[i + 1], b.zero(ir::kPointer)}),
                     b.cast(field(i, 2, ir::Scalar::U64), ir::kIndex)});
  }
  const ir::Values record = b.call(sweep, passed);
  return record.empty() ? ir::Values{b.zero(ir::kPointer)} : record;
}

}  // namespace

bool Nesting::supplies_body(const FunctionDecl& declaration) const {
  return is_named(declaration, "late", "ebb::detail");
}

// NOLINTBEGIN(*-const-ref-from-parameter): no declaration is a temporary
const FunctionDecl& Nesting::substitute(const FunctionDecl& declaration) {
  if (!is_named(declaration, "late", "ebb::detail") || key_of(declaration).getName() != "Fields" ||
      !structures_.is_described(key_of(declaration).getTemplateArgs()[0].getAsType()))
    return declaration;
  auto* answered = cast<FunctionTemplateDecl>(find_in_runtime(sema_.Context, "answered"));
  const FunctionDecl* instance = sema_.InstantiateFunctionDeclaration(
      answered, declaration.getTemplateSpecializationArgs(), declaration.getPointOfInstantiation());
  return instance != nullptr ? *instance : declaration;
}
// NOLINTEND(*-const-ref-from-parameter)

bool Nesting::intercept(const FunctionDecl& declaration, ir::Function& function) {
  if (function.tracked() != nullptr) {
    ruled_[&function] = &declaration;
    return true;
  }
  if (is_operator(declaration)) {
    change_native(function, [](ir::Native& native) { native.is_operator = true; });
    unsettled_[&function] = &function;
    return false;
  }
  if (const auto* method = dyn_cast<CXXMethodDecl>(&declaration)) return intercept_member(*method, function);
  if (is_named(declaration, "is_differentiated", "ebb::detail")) {
    ir::Builder b(program_, {});
    function.definition = b.finish(b.boolean(true));
    return true;
  }
  for (const auto& [name, scope, reason] : kRefused) {
    if (!is_named(declaration, name, scope)) continue;
    function.treatment = ir::Refusal{nullptr, reason};
    return true;
  }
  if (!supplies_body(declaration) && !is_named(declaration, "nesting_of", "ebb::detail")) return false;
  if (key_of(declaration).getName() == "Fields")
    function.treatment = ir::Refusal{nullptr, "a rule cannot be differentiated through a walk over a class's fields"};
  else
    placeholders_.emplace(&function, Placeholder{&declaration, &function});
  return true;
}

bool Nesting::intercept_member(const CXXMethodDecl& method, ir::Function& function) {
  if (is_named(*method.getParent(), "Recording", "ebb::detail") && function.name == "reverse_made_outside") {
    function.treatment =
        ir::Refusal{nullptr,
                    "a pullback has a derivative only within the function that has made it; make it there, or give "
                    "it a constant",
                    /*at_run_time=*/true};
    return true;
  }
  const auto is_owner = [&](const char* layer) { return is_named(*method.getParent(), layer, "ebb::detail"); };
  // What finds the shadows of a rule's values, and moves none of them.
  if (is_owner("RuleBook") || (is_owner("Declarations") && function.name == "add") ||
      (is_owner("RangeOf") && function.name == "shadows")) {
    change_native(function, [&](ir::Native& native) {
      const bool finds = function.name == "shadow" || function.name == "shadows";
      describe_bookkeeping(finds ? InnerCall::FindsCell : InnerCall::Other, native);
    });
    return true;
  }
  if (llvm::none_of(kSweepLayers, is_owner)) return false;
  if (function.name == "allocate") {
    ir::Builder b(program_, function.parameters);
    function.definition = b.finish(transform::allocate_in_sweep(b, b.parameters()[0], b.parameters()[1]));
    return true;
  }
  bool is_known = false;
  change_native(function, [&](ir::Native& native) { is_known = describe_sweep_member(function.name, native); });
  // The other templates come down to those members.
  if (!is_known && method.getPrimaryTemplate() != nullptr) return false;
  if (!is_known)
    function.treatment = ir::Refusal{nullptr, "a derivative of a derivative cannot go through this argument or result"};
  return true;
}

void Nesting::resolve(const ir::Function& root) {
  if (unsettled_.empty()) return;
  const llvm::SetVector<const ir::Function*> reached = reached_from(root);
  for (const ir::Function* function : reached)
    if (const auto found = placeholders_.find(function); found != placeholders_.end()) define(found->second);

  // An operator within another must keep its body until that one has been judged too.
  llvm::SmallVector<std::pair<ir::Function*, ir::Refusal>> refused;
  for (const ir::Function* function : reached) {
    ir::Function* pending = unsettled_.lookup(function);
    if (pending == nullptr) continue;
    unsettled_.erase(function);
    const llvm::SetVector<const ir::Function*> parts = reached_from(*pending);
    const auto blamed = llvm::find_if(
        parts, [&](const ir::Function* part) { return part->refusal() != nullptr && placeholders_.contains(part); });
    if (blamed != parts.end()) refused.emplace_back(pending, *(*blamed)->refusal());
  }
  for (auto& [function, refusal] : refused) {
    function->definition = nullptr;
    function->treatment = std::move(refusal);
  }
}

const transform::Derivative& Nesting::derivative_of(const Asked& asked) {
  if (!derivatives_.contains(&asked)) {
    transform::Request request = asked.request;
    request.form = {request.form.direction, /*is_nested=*/true};
    for (const ir::Function* function : reached_from(*request.entry))
      if (const FunctionDecl* ruled = ruled_.lookup(function); ruled != nullptr && function->expansion() == nullptr)
        if (const auto bodies = import_bodies_of_rule(importer_, *ruled)) request.rules[function] = *bodies;
    derivatives_[&asked] = asked.is_declined ? transform::Derivative() : pipeline_.differentiate(request);
  }
  return derivatives_[&asked];
}

void Nesting::define(Placeholder& placeholder) {
  ir::Function& function = *placeholder.function;
  if (placeholder.is_being_defined)
    function.treatment =
        ir::Refusal{nullptr,
                    "this function leads to its own derivative, which would have to be taken to every order; give "
                    "each order a function of its own, as a template can"};
  if (placeholder.is_being_defined || placeholder.is_defined) return;
  const ClassTemplateSpecializationDecl& key = key_of(*placeholder.declaration);
  placeholder.is_being_defined = true;
  const Asked* asked = requests_.decode(request_in(key), sites_.find(*placeholder.declaration));
  placeholder.is_being_defined = false;
  placeholder.is_defined = true;
  if (asked == nullptr) function.treatment = ir::Refusal{nullptr, "this operator has an error"};
  if (asked == nullptr || function.refusal() != nullptr) return;
  const transform::Derivative& derivative = derivative_of(*asked);
  if (!derivative.problems.empty() && !asked->is_optional) {
    const analysis::Problem& problem = derivative.problems.front();
    function.treatment = ir::Refusal{problem.sites.empty() ? nullptr : problem.sites.front(), problem.reason};
    return;
  }

  // It is written out, and never called by its name.
  change_native(function, [](ir::Native& native) { native.call = {}; });
  ir::Builder b(program_, function.parameters);
  const bool is_answered = derivative.problems.empty() && !asked->is_declined;
  ir::Values results = llvm::map_to_vector<4>(function.results, [&](ir::Type type) { return b.zero(type); });
  if (function.name == "nesting_of") {
    results = {b.integer(function.results.front(), detail::kIsNested | (derivative.looks_up ? detail::kLooksUp : 0))};
  } else if (key.getName() == "Changes") {
    results = {b.integer(function.results.front(), static_cast<std::int64_t>(derivative.changes.bits()))};
  } else if (key.getName() == "Width") {
    results = {b.integer(function.results.front(), is_answered ? 1 : 0)};
  } else if (is_answered) {
    if (asked->is_conditional || asked->request.mode == ir::Mode::Split) b.call(ir::Intrinsic::Pin, {});
    if (key.getName() == "Reverse")
      b.call(*derivative.sweeps.reverse, {b.parameters()[1], b.load(ir::kPointer, b.parameters()[2])});
    else
      results = call_forward(b, asked->request, *derivative.sweeps.forward);
  }
  function.definition = b.finish(results);
}

}  // namespace ebb::driver
