// A function's entry and exit: parameters, captures, and what constructors and destructors do unasked.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// A rule's closure must be seen to be linear.
bool is_part_of_derivative(const FunctionDecl& function) {
  for (const DeclContext* scope = &function; scope != nullptr; scope = scope->getParent())
    if (isa<FunctionDecl>(scope) && has_mark(cast<FunctionDecl>(scope), Mark::DerivativeOf)) return true;
  return is_in_ebb(&function);
}

}  // namespace

void lower_function(Importer& importer, const FunctionDecl& definition, ir::Function& function) {
  Lowering(importer, function, definition).function_body();
}

Lowering::Position::Position(Lowering& lowering, SourceLocation at)
    : saved_(lowering.b_.site, at.isValid()
                                   ? lowering.b_.program().add(ir::Site{lowering.importer_.speller().encode(at),
                                                                        nullptr, lowering.name_, lowering.on_throw_})
                                   : lowering.b_.site) {}

Lowering::Lowering(Importer& importer, ir::Function& function, const FunctionDecl& definition)
    : importer_(importer),
      context_(importer.sema().Context),
      function_(function),
      definition_(definition),
      name_(importer.program().intern(function.name)),
      follows_environment_(importer.follows_environment() && !is_part_of_derivative(definition)),
      b_(importer.program(), function.parameters),
      flow_(b_),
      labels_(definition.getBody(), flow_),
      exit_(flow_.new_target()) {}

ir::Type Lowering::type_of(QualType type) {
  if (const auto scalar = scalar_type(context_, type)) return *scalar;
  refuse("values of type '" + type.getAsString() + "' are not supported; move them into a function that has a rule");
  return ir::kIndex;
}

std::int64_t Lowering::size(QualType type) const { return size_of(context_, type); }

ir::Value* Lowering::refuse(const llvm::Twine& reason, QualType type) {
  if (function_.refusal() == nullptr) function_.treatment = ir::Refusal{b_.site, reason.str()};
  if (!type.isNull() && type->isVoidType()) return nullptr;
  return b_.zero(type.isNull() ? ir::kPointer : scalar_type(context_, type).value_or(ir::kPointer));
}

ir::Value* Lowering::refuse(const Stmt& construct) {
  const char* what = isa<AsmStmt>(construct)            ? "inline assembly"
                     : isa<CXXTryStmt>(construct)       ? "a try block round its initialisers"
                     : isa<AtomicExpr>(construct)       ? "an atomic operation"
                     : isa<IndirectGotoStmt>(construct) ? "a computed goto"
                                                        : "this construct";
  const auto* expression = dyn_cast<Expr>(&construct);
  return refuse(
      llvm::formatv("cannot differentiate a function that contains {0}; move it into a function of its own that "
                    "has a '[[derivative_of]]' rule or is marked '[[no_derivative]]'",
                    what),
      expression != nullptr && expression->isPRValue() ? expression->getType() : QualType());
}

void Lowering::finish(llvm::ArrayRef<Value*> results) {
  auto body = b_.finish(results);
  if (function_.refusal() == nullptr) function_.definition = std::move(body);
}

void Lowering::function_body() {
  if (is_noexcept(definition_)) on_throw_ = ir::OnThrow::Terminate;
  const Position position(*this, definition_.getLocation());
  importer_.variants().catching.begin(function_);
  {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
    bind_parameters();
    const auto* method = dyn_cast<CXXMethodDecl>(&definition_);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&definition_)) initialise_members(*constructor);
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&definition_)) destroy_members_at_exit(*destructor);
    if (method != nullptr && method->isLambdaStaticInvoker()) invoke_lambda(*method);
    if (function_.refusal() == nullptr) statement(definition_.getBody());
  }
  finish(function_.results.empty() ? ir::Values{} : ir::Values{b_.load(function_.results.front(), result_)});
  importer_.variants().catching.end(function_);
}

void Lowering::bind_parameters() {
  llvm::ArrayRef<Value*> given = b_.parameters().drop_back(within_.is_handed_tables ? 1 : 0);
  const QualType result = definition_.getReturnType();
  if (Signature::of(definition_).returns_in_memory(context_)) {
    result_ = consume_front(given);
  } else if (!result->isVoidType()) {
    result_ = allocate(flow_.block(), result);
    result_->name = "result";
  }
  if (const auto* method = dyn_cast<CXXMethodDecl>(&definition_);
      method != nullptr && method->isImplicitObjectMemberFunction()) {
    this_ = consume_front(given);
    this_->name = "self";
    this_->extent = size(method->getFunctionObjectParameterType());
    if (method->getParent()->isLambda()) bind_captures(*method);
  }
  // A stand-in for a static member begins with a parameter that only names the class.
  ir::Values values(given);
  if (values.size() < definition_.getNumParams()) values.insert(values.begin(), b_.zero(ir::kPointer));
  for (auto [parameter, value] : llvm::zip_equal(definition_.parameters(), values)) {
    const QualType type = parameter->getType();
    if (!value->is_constant()) value->name = parameter->getName();
    if (type->isReferenceType() && !type->getPointeeType()->isIncompleteType())
      value->extent = size(type->getPointeeType());
    Value* passed = has_mark(parameter, Mark::NoDerivative) ? b_.make(ir::Kind::Detach, value->type, {value}) : value;
    if (scalar_type(context_, type))
      write({storage_of(*parameter), type}, passed);
    else
      variables_[parameter] = passed;
    evaluate_lengths(parameter->getOriginalType());
  }
}

// Within a lambda, `this` is the captured one, and the closure is reached only through the captures.
void Lowering::bind_captures(const CXXMethodDecl& call_operator) {
  llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
  FieldDecl* captured_this = nullptr;
  call_operator.getParent()->getCaptureFields(fields, captured_this);
  for (const auto [variable, member] : fields) captures_[variable] = member;
  variables_[nullptr] = this_;
  if (captured_this == nullptr) return;
  const Place captured = field(this_, *captured_this);
  this_ = captured.type->isPointerType() ? read(captured) : captured.address;
}

// The function that a lambda with no captures converts to. The closure is empty, so any object will do.
void Lowering::invoke_lambda(const CXXMethodDecl& invoker) {
  const CXXRecordDecl& closure = *invoker.getParent();
  const FunctionDecl* call_operator = closure.getLambdaCallOperator();
  if (const TemplateArgumentList* arguments = invoker.getTemplateSpecializationArgs()) {
    void* position = nullptr;
    call_operator = call_operator->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), position);
  }
  ir::Values passed(b_.parameters().take_back(invoker.getNumParams()));
  passed.insert(passed.begin(), allocate(flow_.block(), context_.getCanonicalTagType(&closure)));
  const bool in_memory = Signature::of(invoker).returns_in_memory(context_);
  if (Value* returned = call_function(*call_operator, passed, in_memory ? result_ : nullptr))
    b_.store(result_, returned);
}

const ir::Function& Lowering::variant(const Variants::Key& key, const FunctionDecl& function, Within within) {
  if (const ir::Function* known = importer_.variants()[key]) return *known;
  instantiate(importer_.sema(), function);
  Signature signature = Signature::of(function);
  ir::Native native = describe_function(context_, importer_.speller(), function, signature,
                                        /*dispatch=*/key.kind == Variants::Kind::DynamicDestructor);
  // C++ can construct and destroy only complete objects.
  if (within.complete != nullptr) native.call = {};
  if (within.is_handed_tables) {
    signature.parameters.push_back(context_.UnsignedLongTy);
    native.parameters.emplace_back();
  }
  ir::Function& made = b_.program().add(importer_.add(function.getNameAsString(), signature, std::move(native)));
  importer_.variants()[key] = &made;
  const Linked other = importer_.elsewhere(function);
  Lowering inner(other ? *other.importer : importer_, made, *(other ? *other.function : function).getDefinition());
  inner.within_ = within;
  if (within.is_handed_tables) inner.within_.complete = cast<CXXMethodDecl>(inner.definition_).getParent();
  inner.function_body();
  return made;
}

const ir::Function& Lowering::pure_function(const std::string& name, const Signature& signature, Spelling text) {
  ir::Native native;
  native.call = importer_.speller().symbol(std::move(text));
  native.parameters.resize(signature.parameters.size());
  native.pure = true;
  native.may_trap = !signature.parameters.empty();
  return importer_.add(name, signature, std::move(native));
}

}  // namespace ebb::frontend
