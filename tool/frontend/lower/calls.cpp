#include "frontend/directive_code.h"
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/mpi.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

struct Lowering::Callee {
  const FunctionDecl* function = nullptr;
  const Expr* object = nullptr;  ///< A pointer to it, or the object itself.
  const Expr* unused = nullptr;  ///< The object through which a static member is called.
  llvm::ArrayRef<const Expr*> arguments;
  bool dispatches = false;
};

namespace {

constexpr const char* kVariadic =
    "cannot differentiate a variadic function; pass the values in an array, or, if it only logs, declare it "
    "'[[no_derivative]]'";

// The function that a constant pointer to a function or to a method denotes.
const FunctionDecl* constant_target(const ASTContext& context, const Expr* pointer) {
  Expr::EvalResult result;
  if (pointer->HasSideEffects(context) || !pointer->EvaluateAsRValue(result, context)) return nullptr;
  if (result.Val.isMemberPointer())
    return result.Val.getMemberPointerPath().empty()
               ? dyn_cast_if_present<FunctionDecl>(result.Val.getMemberPointerDecl())
               : nullptr;
  return result.Val.isLValue()
             ? dyn_cast_if_present<FunctionDecl>(result.Val.getLValueBase().dyn_cast<const ValueDecl*>())
             : nullptr;
}

// The type that a pointer argument had before it was converted to void* or char*.
QualType original_type(const Expr* argument) {
  while (const auto* cast = dyn_cast<CastExpr>(argument->IgnoreParens())) {
    if (!llvm::is_contained({CK_BitCast, CK_NoOp}, cast->getCastKind())) break;
    argument = cast->getSubExpr();
  }
  return argument->getType();
}

// Library functions that run the program's own code where it cannot be followed.
std::optional<ir::Refusal> refusal_of(const FunctionDecl& function) {
  if (!is_in_library(&function)) return std::nullopt;
  const bool is_constructor = isa<CXXConstructorDecl>(function) && function.getPrimaryTemplate() != nullptr;
  const std::string name = function.getNameAsString();
  if (name == "call_once" || name == "pthread_once")
    return ir::Refusal{nullptr, "cannot differentiate what '" + name + "' runs; call it before taking the derivative"};
  const bool starts_thread = is_constructor ? name == "thread" || name == "jthread"
                                            : name == "pthread_create" || name == "thrd_create" ||
                                                  (name == "async" && function.isInStdNamespace());
  if (!starts_thread) return std::nullopt;
  return ir::Refusal{nullptr,
                     "cannot differentiate what another thread computes; run it in this thread, or have each thread "
                     "take a derivative of its own"};
}

bool starts_varargs(const Stmt* s) {
  if (s == nullptr) return false;
  const auto* call = dyn_cast<CallExpr>(s);
  return (call != nullptr && llvm::is_contained({Builtin::BI__builtin_va_start, Builtin::BI__builtin_c23_va_start},
                                                call->getBuiltinCallee())) ||
         llvm::any_of(children_of(*s), starts_varargs);
}

// Templates use an ellipsis to accept, and ignore, any arguments.
bool ignores_its_ellipsis(Sema& sema, const FunctionDecl& function) {
  if (!function.isVariadic() || function.getBuiltinID() != 0 || function.isExternC() ||
      has_mark(&function, Mark::NoDerivative))
    return false;
  instantiate(sema, function);
  return function.hasBody() && !starts_varargs(function.getBody());
}

}  // namespace

Lowering::Callee Lowering::resolve_callee(const CallExpr& expression) {
  Callee callee{expression.getDirectCallee(), nullptr, nullptr, {expression.getArgs(), expression.getNumArgs()}};
  const Expr* named = expression.getCallee()->IgnoreParenImpCasts();
  bool is_qualified = false;
  if (const auto* member = dyn_cast<MemberExpr>(named); member != nullptr && callee.function != nullptr) {
    (isa<CXXMemberCallExpr>(expression) ? callee.object : callee.unused) = member->getBase();
    is_qualified = member->hasQualifier();
  } else if (const auto* through = dyn_cast<BinaryOperator>(named); through != nullptr && through->isPtrMemOp()) {
    callee.function = constant_target(context_, through->getRHS());
    callee.object = through->getLHS();
  } else if (callee.function == nullptr) {
    callee.function = constant_target(context_, expression.getCallee());
  }
  const auto* method = dyn_cast_if_present<CXXMethodDecl>(callee.function);
  if (method == nullptr) return callee;
  if (isa<CXXOperatorCallExpr>(expression) && !method->isExplicitObjectMemberFunction())
    (method->isStatic() ? callee.unused : callee.object) = consume_front(callee.arguments);
  if (method->isVirtual() && !is_qualified) {
    const CXXMethodDecl* known = method->getDevirtualizedMethod(callee.object, false);
    callee.dispatches =
        known == nullptr || known->getParent()->getCanonicalDecl() != method->getParent()->getCanonicalDecl();
  }
  return callee;
}

ir::Value* Lowering::argument(const Expr* expression, QualType parameter) {
  if (parameter->isReferenceType()) return address(expression);
  return scalar_type(context_, parameter) ? scalar(expression) : temporary(expression, flow_.innermost());
}

ir::Values Lowering::arguments(llvm::ArrayRef<const Expr*> expressions, llvm::ArrayRef<QualType> parameters,
                               bool right_to_left) {
  ir::Values values(expressions.size(), nullptr);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t i = right_to_left ? values.size() - 1 - k : k;
    const bool is_outermost = use_of_default_ == nullptr && isa<CXXDefaultArgExpr>(expressions[i]);
    const llvm::SaveAndRestore use(use_of_default_, is_outermost ? expressions[i] : use_of_default_);
    values[i] = argument(expressions[i], parameters[i]);
  }
  return values;
}

ir::Value* Lowering::call(const CallExpr& expression, Value* result, bool read_at_once) {
  const auto given = [&](Value* returned) { return read_at_once ? read({returned, expression.getType()}) : returned; };
  if (const auto* pseudo = dyn_cast<CXXPseudoDestructorExpr>(expression.getCallee()->IgnoreParens())) {
    discard(pseudo->getBase());
    return nullptr;
  }
  const Callee callee = resolve_callee(expression);
  if (callee.function == nullptr)
    return given(callee.object != nullptr ? call_method_pointer(expression, result) : call_pointer(expression, result));
  if (callee.unused != nullptr) discard(callee.unused);
  if (const auto lowered = builtin(expression, *callee.function, result)) return given(*lowered);
  const FunctionDecl* counterpart = library_function(*callee.function);
  const FunctionDecl& function = counterpart != nullptr ? *counterpart : *callee.function;
  if (function.isConstexpr() && expression.getNumArgs() == 0 && callee.object == nullptr && expression.isPRValue())
    if (Value* known = constant(expression)) return known;

  Signature signature = Signature::of(function);
  const std::size_t objects = callee.object != nullptr ? 1 : 0;
  if (function.hasCXXExplicitFunctionObjectParameter() ||
      signature.parameters.size() > objects + callee.arguments.size())
    return refuse(expression);
  for (const Expr* extra : callee.arguments.drop_front(signature.parameters.size() - objects))
    signature.parameters.push_back(extra->getType());

  // An overloaded assignment evaluates its right operand first, and <<, >>, [], && and || their left.
  const auto* as_operator = dyn_cast<CXXOperatorCallExpr>(&expression);
  const bool is_assignment = as_operator != nullptr && as_operator->isAssignmentOp();
  const bool is_ordered =
      as_operator != nullptr && llvm::is_contained({OO_LessLess, OO_GreaterGreater, OO_AmpAmp, OO_PipePipe, OO_Comma},
                                                   as_operator->getOperator());
  Value* self = callee.object != nullptr && !is_assignment ? object_of(callee.object) : nullptr;
  ir::Values passed = arguments(callee.arguments, llvm::ArrayRef(signature.parameters).drop_front(objects),
                                is_assignment || (importer_.options().arguments_right_to_left && !is_ordered));
  if (callee.object != nullptr) passed.insert(passed.begin(), self != nullptr ? self : object_of(callee.object));

  if (callee.dispatches) return given(call_virtual(cast<CXXMethodDecl>(function), passed, result));
  if (const Rule* rule = importer_.rule_for(function); rule != nullptr && rule->is_scalar()) {
    if (read_at_once || expression.isPRValue()) return call_with_rule(function, *rule, passed);
  }
  if (ignores_its_ellipsis(importer_.sema(), function) && importer_.rule_for(function) == nullptr)
    return given(emit_call(variant({Variants::Kind::NamedParameters, function.getCanonicalDecl()}, function, {}),
                           llvm::ArrayRef(passed).take_front(objects + function.getNumParams()), result));
  if (function.hasAttr<ReturnsTwiceAttr>())
    refuse("cannot differentiate a function that calls 'setjmp'; use an exception");
  if (is_mpi(function) && !importer_.is_visible(function)) {
    const ir::Function& general = importer_.function(function);
    ir::Native native = *general.native;
    narrow_mpi(importer_.sema().PP, llvm::map_to_vector(callee.arguments, original_type), native);
    ir::Function& narrowed = b_.program().add(importer_.add(general.name, signature, std::move(native)));
    if (general.tracked() != nullptr) narrowed.treatment = general.treatment;
    return given(emit_call(narrowed, passed, result));
  }
  const Linked other = importer_.elsewhere(function);
  if (!refusal_of(function) && !function.isTrivial() && !importer_.is_visible(function) &&
      !has_mark(&function, Mark::Differentiable) && (!other || function.isVariadic())) {
    if (const auto allocated = heap_call(function, passed)) return *allocated;
    if (Value* known = thread_call(function)) return given(known);
    // What an opaque function can reach through void* or char* is told by what was converted to it.
    ir::Native native = describe_function(context_, importer_.speller(), function, signature);
    for (auto [reach, source] :
         llvm::zip(llvm::MutableArrayRef(native.parameters).take_back(callee.arguments.size()), callee.arguments)) {
      if (!source->getType()->isPointerType()) continue;
      const QualType type = original_type(source);
      const ir::ParameterModRef original = mod_ref_of(type);
      // A pointer to bytes may have been converted earlier.
      const bool is_unknown = reach.as_bytes && !source->IgnoreParenCasts()->getType()->isArrayType() &&
                              type->isPointerType() && (is_byte(type->getPointeeType()));
      reach.reads_floats = original.reads_floats || is_unknown;
      reach.writes_floats = reach.reads_floats && reach.writes;
      reach.pointers = original.pointers;
    }
    if (other) native.origin = ir::Origin::NoDerivative;
    // Unlike unseen code, it may name any static variable.
    std::optional<ir::Refusal> refusal;
    if (function.isVariadic() && native.origin == ir::Origin::Unseen && !native.in_library &&
        (function.isDefined() || importer_.linker().is_whole_program()))
      refusal = {nullptr, kVariadic};
    if (importer_.rule_for(function) == nullptr)
      return given(
          emit_call(importer_.add(function.getNameAsString(), signature, std::move(native), refusal), passed, result));
  }
  return given(call_function(function, passed, result));
}

ir::Value* Lowering::call_function(const FunctionDecl& callee, llvm::ArrayRef<Value*> arguments, Value* result) {
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (method != nullptr && method->isTrivial()) {
    if (!method->isCopyAssignmentOperator() && !method->isMoveAssignmentOperator()) return nullptr;
    copy(arguments[0], arguments[1], context_.getCanonicalTagType(method->getParent()));
    return arguments[0];
  }
  if (const auto allocated = heap_call(callee, arguments)) return *allocated;
  if (Value* known = thread_call(callee)) return known;
  if (auto refusal = refusal_of(callee)) {
    const Signature signature = Signature::of(callee);
    return emit_call(
        importer_.add(callee.getNameAsString(), signature,
                      describe_function(context_, importer_.speller(), callee, signature), std::move(refusal)),
        arguments, result);
  }
  // One such test may be written with another, for the user to call.
  if (has_trait(callee, Trait::TestsStructure) && named_library_of(definition_) != nullptr &&
      !has_trait(definition_, Trait::TestsStructure))
    return b_.boolean(false);
  if (const auto modelled = vector_member(callee, arguments)) return *modelled;
  if (importer_.stand_ins().find(callee) == &definition_)
    return emit_call(variant({Variants::Kind::OwnBody, callee.getCanonicalDecl()}, callee, {}), arguments, result);
  return emit_call(importer_.function(callee), arguments, result);
}

ir::Value* Lowering::call_with_rule(const FunctionDecl& callee, const Rule& rule, ir::Values arguments) {
  for (auto [value, declared, passed] :
       llvm::zip_equal(arguments, Signature::of(callee).parameters, by_value_signature(callee).parameters))
    if (declared->isReferenceType() && declared != passed) value = read({value, passed});
  return emit_call(importer_.by_value(callee, rule), arguments, nullptr);
}

ir::Value* Lowering::emit_call(const ir::Function& callee, llvm::ArrayRef<Value*> arguments, Value* result) {
  ir::Values operands(arguments);
  if (result != nullptr) operands.insert(operands.begin(), result);
  if (ir::types_of(operands) != callee.parameters) {
    refuse("cannot differentiate this call");
    return callee.results.empty() ? nullptr : b_.zero(callee.results.front());
  }
  const ir::Values results = b_.call(callee, operands);
  return results.empty() ? nullptr : results.front();
}

}  // namespace ebb::frontend
