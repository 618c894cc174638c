// A function's entry and exit: parameters, captures, and what constructors and destructors do unasked.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

void lower_function(Importer& importer, const FunctionDecl& definition, ir::Function& function) {
  Lowering(importer, function, definition).function_body();
}

Lowering::Position::Position(Lowering& lowering, SourceLocation at)
    : saved_(lowering.b_.site, at.isValid()
                                   ? lowering.b_.program().add(ir::Site{at.getRawEncoding(), nullptr, lowering.name_})
                                   : lowering.b_.site) {}

Lowering::Lowering(Importer& importer, ir::Function& function, const FunctionDecl& definition)
    : importer_(importer),
      context_(importer.sema().Context),
      function_(function),
      definition_(definition),
      name_(importer.program().intern(function.name)),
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
  if (!function_.refusal) function_.refusal = {b_.site, reason.str()};
  if (!type.isNull() && type->isVoidType()) return nullptr;
  return b_.zero(type.isNull() ? ir::kPointer : scalar_type(context_, type).value_or(ir::kPointer));
}

ir::Value* Lowering::refuse(const Stmt& construct) {
  const char* what = isa<AsmStmt>(construct)            ? "inline assembly"
                     : isa<CXXTryStmt>(construct)       ? "a try block"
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
  if (!function_.refusal) function_.definition = std::move(body);
}

void Lowering::function_body() {
  const Position position(*this, definition_.getLocation());
  {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
    bind_parameters();
    const auto* method = dyn_cast<CXXMethodDecl>(&definition_);
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(definition_) && method->getParent()->isDynamicClass())
      refuse("cannot differentiate the construction or destruction of an object that has virtual functions or bases");
    else if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&definition_))
      initialise_members(*constructor);
    else if (isa<CXXDestructorDecl>(definition_))
      destroy_members_at_exit(*method->getParent());
    if (method != nullptr && method->isLambdaStaticInvoker())
      refuse("cannot differentiate a lambda through a function pointer");
    if (!function_.refusal) statement(definition_.getBody());
  }
  finish(function_.results.empty() ? ir::Values{} : ir::Values{b_.load(function_.results.front(), result_)});
}

void Lowering::bind_parameters() {
  llvm::ArrayRef<Value*> given = b_.parameters();
  const QualType result = definition_.getReturnType();
  if (Signature::of(definition_).returns_in_memory(context_)) {
    result_ = given.consume_front();
  } else if (!result->isVoidType()) {
    result_ = allocate(flow_.block(), result);
    result_->name = "result";
  }
  if (const auto* method = dyn_cast<CXXMethodDecl>(&definition_);
      method != nullptr && method->isImplicitObjectMemberFunction()) {
    this_ = given.consume_front();
    this_->name = "self";
    this_->extent = size(method->getFunctionObjectParameterType());
    if (method->getParent()->isLambda()) bind_captures(*method);
  }
  for (auto [parameter, value] : llvm::zip_equal(definition_.parameters(), given)) {
    const QualType type = parameter->getType();
    value->name = parameter->getName();
    if (type->isReferenceType() && !type->getPointeeType()->isIncompleteType())
      value->extent = size(type->getPointeeType());
    Value* passed = has_mark(parameter, Mark::NoDerivative) ? b_.make(ir::Kind::Detach, value->type, {value}) : value;
    if (scalar_type(context_, type))
      write({storage_of(*parameter), type}, passed);
    else
      variables_[parameter] = passed;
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

void Lowering::initialise_members(const CXXConstructorDecl& constructor) {
  const CXXRecordDecl& record = *constructor.getParent();
  const llvm::SaveAndRestore object(object_being_built_, this_);
  if (record.isUnion() && constructor.isDefaulted() && constructor.isCopyOrMoveConstructor())
    return copy(this_, b_.parameters().back(), context_.getCanonicalTagType(&record));

  for (const CXXCtorInitializer* initialiser : constructor.inits()) {
    const Position position(*this, initialiser->getSourceLocation());
    Place target{this_, context_.getCanonicalTagType(&record)};
    {
      const Flow::Scope expression(flow_, Flow::Scope::Kind::FullExpression);
      if (const FieldDecl* member = initialiser->getAnyMember()) {
        Value* holder = this_;
        if (const IndirectFieldDecl* path = initialiser->getIndirectMember())
          for (const NamedDecl* step : path->chain().drop_back())
            holder = field(holder, *cast<FieldDecl>(step)).address;
        initialise_field(holder, *member, initialiser->getInit());
        target = {b_.offset(holder, offset_of(context_, member)), member->getType()};
      } else {
        if (initialiser->isBaseInitializer()) {
          const CXXRecordDecl* base = initialiser->getBaseClass()->getAsCXXRecordDecl();
          target = {b_.offset(this_, context_.getASTRecordLayout(&record).getBaseClassOffset(base).getQuantity()),
                    QualType(initialiser->getBaseClass(), 0)};
        }
        initialise(target.address, target.type, initialiser->getInit());
      }
    }
    destroy_at_exit(flow_.block(), target.address, target.type, /*only_on_unwind=*/true);
  }
}

void Lowering::destroy_members_at_exit(const CXXRecordDecl& record) {
  if (record.isUnion()) return;
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  for (const CXXBaseSpecifier& base : record.bases()) {
    const std::int64_t offset = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
    destroy_at_exit(flow_.block(), b_.offset(this_, offset), base.getType());
  }
  for (const FieldDecl* member : record.fields())
    if (!member->isAnonymousStructOrUnion())
      destroy_at_exit(flow_.block(), b_.offset(this_, offset_of(context_, member)), member->getType());
}

}  // namespace ebb::frontend
