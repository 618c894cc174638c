// Sends each expression to the code for its kind: by value, as a place, or for its effects alone.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// Whether the pointer is a view of memory that holds another type.
bool reinterprets(const Expr* pointer) {
  const auto* cast = dyn_cast<CastExpr>(pointer->IgnoreParens());
  if (cast != nullptr && cast->getCastKind() == CK_ArrayToPointerDecay) return false;
  const QualType pointee = pointer->getType()->getPointeeType();
  if (is_byte(pointee)) return true;
  return cast != nullptr && cast->getCastKind() == CK_BitCast && !cast->getSubExpr()->getType()->isVoidPointerType();
}

}  // namespace

const Expr* Lowering::unwrap(const Expr* expression) {
  while (true) {
    const Expr* inner = expression->IgnoreParens();
    if (const auto* full = dyn_cast<ExprWithCleanups>(inner))
      inner = full->getSubExpr();
    else if (const auto* known = dyn_cast<ConstantExpr>(inner);
             known && !(known->isPRValue() && known->getType()->isArithmeticType()))
      inner = known->getSubExpr();
    else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(inner))
      inner = bound->getSubExpr();
    else if (const auto* given = dyn_cast<CXXDefaultArgExpr>(inner))
      inner = given->getExpr();
    else if (const auto* parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(inner))
      inner = parameter->getReplacement();
    else if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(inner))
      inner = rewritten->getSemanticForm();
    else if (const auto* list = dyn_cast<InitListExpr>(inner); list != nullptr && list->isTransparent())
      inner = list->getInit(0);
    else if (const auto* conversion = dyn_cast<CastExpr>(inner);
             conversion != nullptr && conversion->isPRValue() == conversion->getSubExpr()->isPRValue() &&
             llvm::is_contained({CK_NoOp, CK_UserDefinedConversion, CK_ConstructorConversion},
                                conversion->getCastKind()))
      inner = conversion->getSubExpr();
    if (inner == expression) return expression;
    expression = inner;
  }
}

ir::Value* Lowering::constant(const APValue& value, QualType type) {
  const auto scalar = scalar_type(context_, type);
  if (!scalar) return nullptr;
  if (value.isInt()) return b_.program().constant(*scalar, value.getInt().extOrTrunc(scalar->width()));
  if (value.isMemberPointer() && value.getMemberPointerDecl() != nullptr && value.getMemberPointerPath().empty())
    return b_.index(static_cast<std::int64_t>(context_.getFieldOffset(value.getMemberPointerDecl()) / 8));
  if (value.isFloat()) return b_.floating(*scalar, value.getFloat());
  return value.isLValue() && value.isNullPointer() ? b_.zero(ir::kPointer) : nullptr;
}

// Null unless the expression is a constant with no effects.
ir::Value* Lowering::constant(const Expr& expression) {
  Expr::EvalResult result;
  if (expression.isValueDependent() || !expression.EvaluateAsRValue(result, context_) || result.HasSideEffects)
    return nullptr;
  const bool is_read = isa<CastExpr, CallExpr>(expression) && result.Val.isFloat();
  return is_read && may_read_region(expression) ? nullptr : constant(result.Val, expression.getType());
}

ir::Value* Lowering::source_location(const SourceLocExpr& expression) {
  const APValue value = expression.EvaluateInContext(context_, use_of_default_);
  if (!value.isLValue()) return constant(value, expression.getType());
  if (const auto* text = value.getLValueBase().dyn_cast<const Expr*>()) return address(text);
  const auto& record = *cast<UnnamedGlobalConstantDecl>(value.getLValueBase().get<const ValueDecl*>());
  const ir::Global* global = b_.program().add(describe_source_location(context_, importer_.speller(), record));
  return b_.make(ir::Kind::Address, ir::kPointer, {}, {.global = global});
}

ir::Value* Lowering::scalar(const Expr* expression) {
  expression = unwrap(expression);
  const Position position(*this, expression->getExprLoc());
  if (expression->isGLValue()) return read(place(expression));
  const QualType type = expression->getType();
  if (!type->isVoidType() && !scalar_type(context_, type)) return b_.zero(type_of(type));
  Value* value = scalar_operation(*expression);
  // Only after a refusal does a value have another type than its expression.
  if (type->isVoidType()) return nullptr;
  // C's tests give an int.
  if (value != nullptr && value->type.is_bool() && type->isIntegerType()) value = convert(value, type);
  return value != nullptr && value->type == type_of(type) ? in_place(value) : refuse(*expression);
}

ir::Value* Lowering::scalar_operation(const Expr& e) {
  if (const auto* conversion = dyn_cast<CastExpr>(&e)) return scalar_cast(*conversion);
  if (const auto* operation = dyn_cast<UnaryOperator>(&e)) return unary(*operation);
  if (const auto* operation = dyn_cast<BinaryOperator>(&e)) return binary(*operation);
  if (const auto* invocation = dyn_cast<CallExpr>(&e)) return call(*invocation);
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&e))
    return conditional(*choice, scalar_type(context_, e.getType()), [&](const Expr* arm) { return scalar(arm); });

  switch (e.getStmtClass()) {
    case Stmt::CXXThisExprClass: return this_;
    case Stmt::MemberExprClass:  // Of a struct that is a value, in C.
      return isa<FieldDecl>(cast<MemberExpr>(e).getMemberDecl()) ? read(member(cast<MemberExpr>(e))) : constant(e);
    case Stmt::UnaryExprOrTypeTraitExprClass: return size_expression(cast<UnaryExprOrTypeTraitExpr>(e));
    case Stmt::CXXNewExprClass: return new_expression(cast<CXXNewExpr>(e));
    case Stmt::CXXDeleteExprClass: delete_expression(cast<CXXDeleteExpr>(e)); return nullptr;
    case Stmt::CXXThrowExprClass: throw_expression(cast<CXXThrowExpr>(e)); return nullptr;
    case Stmt::SourceLocExprClass: return source_location(cast<SourceLocExpr>(e));
    case Stmt::AtomicExprClass: return atomic(cast<AtomicExpr>(e));
    case Stmt::StmtExprClass: return statement_expression(cast<StmtExpr>(e));
    case Stmt::OpaqueValueExprClass: return opaques_.lookup(cast<OpaqueValueExpr>(&e));
    case Stmt::ArrayInitIndexExprClass: return b_.cast(array_index_, type_of(e.getType()));
    case Stmt::CXXDefaultInitExprClass:
      return with_default_member(cast<CXXDefaultInitExpr>(e), [&](const Expr* inner) { return scalar(inner); });
    case Stmt::InitListExprClass:
      if (cast<InitListExpr>(e).getNumInits() == 1) return scalar(cast<InitListExpr>(e).getInit(0));
      [[fallthrough]];
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::ImplicitValueInitExprClass: return e.getType()->isVoidType() ? nullptr : null_value(e.getType());
    case Stmt::ConstantExprClass:
      if (cast<ConstantExpr>(e).hasAPValueResult())
        return constant(cast<ConstantExpr>(e).getAPValueResult(), e.getType());
      [[fallthrough]];
    default:
      // Literals, enumerators, traits and the like.
      Value* value = constant(e);
      return value != nullptr ? value : refuse(e);
  }
}

Lowering::Place Lowering::place(const Expr* expression) {
  const QualType type = expression->getType();
  const Expr& e = *unwrap(expression);
  const Position position(*this, e.getExprLoc());
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(&e); opaque != nullptr && opaques_.contains(opaque))
    return {opaques_[opaque], type};
  // A string that initialises an array counts as a prvalue, and so does a function in C.
  if (e.isPRValue() && !isa<StringLiteral>(e) && !type->isFunctionType())
    return {temporary(&e, flow_.innermost()), type};
  if (const auto* conversion = dyn_cast<CastExpr>(&e)) return place_cast(*conversion);
  if (const auto* invocation = dyn_cast<CallExpr>(&e)) return {call(*invocation), type};
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&e)) {
    if (e.refersToBitField()) return {refuse(e), type};
    return {conditional(*choice, ir::kPointer, [&](const Expr* arm) { return address(arm); }), type};
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(&e)) {
    if (operation->isAssignmentOp()) return assign(*operation);
    if (operation->isPtrMemOp()) return pointed_member(*operation);
    if (!operation->isCommaOp()) return {refuse(e), type};
    discard(operation->getLHS());
    return place(operation->getRHS());
  }

  switch (e.getStmtClass()) {
    case Stmt::DeclRefExprClass: return variable(cast<DeclRefExpr>(e));
    case Stmt::MemberExprClass: return member(cast<MemberExpr>(e));
    case Stmt::ArraySubscriptExprClass: {
      const auto& subscript = cast<ArraySubscriptExpr>(e);
      if (!subscript.getBase()->getType()->isPointerType()) break;
      // An element of an array in a union may have been written as another member.
      if (const auto* decay = dyn_cast<ImplicitCastExpr>(subscript.getLHS());
          decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay &&
          isa<MemberExpr, ArraySubscriptExpr>(decay->getSubExpr()->IgnoreParens())) {
        const Place array = place(decay->getSubExpr());
        return {.address = advance(array.address, scalar(subscript.getRHS()), type),
                .type = type,
                .punned = array.punned,
                .untyped = array.untyped};
      }
      Value* left = scalar(subscript.getLHS());
      Value* right = scalar(subscript.getRHS());
      if (subscript.getBase() != subscript.getLHS()) std::swap(left, right);
      return {advance(left, right, type), type, nullptr, reinterprets(subscript.getBase())};
    }
    case Stmt::UnaryOperatorClass: {
      const auto& operation = cast<UnaryOperator>(e);
      if (operation.isIncrementDecrementOp()) return increment(operation).first;
      if (operation.getSubExpr()->getType()->isAnyComplexType())
        return pair_part(place(operation.getSubExpr()), operation.getOpcode() == UO_Imag ? 1 : 0);
      if (operation.getOpcode() != UO_Deref) break;
      return {scalar(operation.getSubExpr()), type, nullptr, reinterprets(operation.getSubExpr())};
    }
    case Stmt::MaterializeTemporaryExprClass: {
      const auto& materialised = cast<MaterializeTemporaryExpr>(e);
      const bool is_extended = materialised.getStorageDuration() != SD_FullExpression;
      return {temporary(materialised.getSubExpr(), is_extended ? flow_.block() : flow_.innermost()), type};
    }
    case Stmt::CXXDefaultInitExprClass:
      return {with_default_member(cast<CXXDefaultInitExpr>(e), [&](const Expr* inner) { return address(inner); }),
              type};
    case Stmt::CompoundLiteralExprClass:
      return {temporary(cast<CompoundLiteralExpr>(e).getInitializer(), flow_.block()), type};
    case Stmt::CXXTypeidExprClass: return {type_information(cast<CXXTypeidExpr>(e)), type};
    case Stmt::PredefinedExprClass: return place(cast<PredefinedExpr>(e).getFunctionName());
    case Stmt::StringLiteralClass: {
      const ir::Global* text = b_.program().add(describe_string(context_, importer_.speller(), cast<StringLiteral>(e)));
      return {b_.make(ir::Kind::Address, ir::kPointer, {}, {.global = text}), type};
    }
    default: break;
  }
  return {refuse(e), type};
}

void Lowering::discard(const Expr* expression) {
  const QualType type = expression->getType();
  if (const auto* operation = dyn_cast<BinaryOperator>(unwrap(expression));
      operation != nullptr && operation->isAssignmentOp()) {
    const Position position(*this, operation->getExprLoc());
    return (void)assign(*operation);
  }
  if (expression->isPRValue() && (type->isVoidType() || scalar_type(context_, type)))
    scalar(expression);
  else if (!isa<DeclRefExpr>(unwrap(expression)))
    place(expression);
}

void Lowering::bind_opaque(const OpaqueValueExpr& opaque) {
  const Expr* source = opaque.getSourceExpr();
  Value* value = source->isPRValue() && scalar_type(context_, source->getType()) ? scalar(source) : address(source);
  opaques_[&opaque] = value;
}

ir::Value* Lowering::conditional(const AbstractConditionalOperator& expression, std::optional<ir::Type> type,
                                 llvm::function_ref<Value*(const Expr*)> arm) {
  if (const auto* shared = dyn_cast<BinaryConditionalOperator>(&expression)) bind_opaque(*shared->getOpaqueValue());
  const auto lower = [&](const Expr* operand) {
    const bool is_void = operand->getType()->isVoidType();
    Value* value = is_void ? scalar(operand) : arm(operand);
    return type ? ir::Values{is_void ? b_.zero(*type) : value} : ir::Values{};
  };
  const ir::Values results = b_.branch(
      b_.cast(scalar(expression.getCond()), ir::kBool), [&] { return lower(expression.getTrueExpr()); },
      [&] { return lower(expression.getFalseExpr()); });
  return type ? results.front() : nullptr;
}

ir::Value* Lowering::statement_expression(const StmtExpr& expression) {
  const CompoundStmt& block = *expression.getSubStmt();
  const auto jumps = [](const auto& self, const Stmt* s) -> bool {
    return s != nullptr && (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, LabelStmt, SwitchStmt>(s) ||
                            llvm::any_of(s->children(), [&](const Stmt* child) { return self(self, child); }));
  };
  if (jumps(jumps, &block)) return refuse(expression);
  const bool has_value = !expression.getType()->isVoidType();
  const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
  sequence(llvm::ArrayRef(block.body_begin(), block.size()).drop_back(has_value ? 1 : 0));
  const auto* last = has_value ? dyn_cast<Expr>(block.body_back()) : nullptr;
  return last != nullptr ? scalar(last) : nullptr;
}

ir::Value* Lowering::with_default_member(const CXXDefaultInitExpr& expression,
                                         llvm::function_ref<Value*(const Expr*)> lower) {
  const llvm::SaveAndRestore object(this_, object_being_built_);
  const llvm::SaveAndRestore<const Expr*> use(use_of_default_,
                                              use_of_default_ != nullptr ? use_of_default_ : &expression);
  return lower(expression.getExpr());
}

}  // namespace ebb::frontend
