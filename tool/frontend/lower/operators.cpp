// Built-in operators and conversions.
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;
using ir::Kind;

namespace {

bool is_product(const Expr* operand) {
  const auto* product = dyn_cast<BinaryOperator>(operand->IgnoreParens());
  return product != nullptr && product->getOpcode() == BO_Mul;
}

// As Clang forms llvm.fmuladd: within one expression, and with the left operand if both are products.
ir::Contraction contraction_of(const BinaryOperator& sum, const LangOptions& language) {
  const FPOptions options = sum.getFPFeaturesInEffect(language);
  if (!options.allowFPContractWithinStatement() && !options.allowFPContractAcrossStatement())
    return ir::Contraction::None;
  if (is_product(sum.getLHS())) return ir::Contraction::Left;
  return is_product(sum.getRHS()) ? ir::Contraction::Right : ir::Contraction::None;
}

}  // namespace

ir::Value* Lowering::convert(Value* value, QualType to) { return b_.cast(value, type_of(to)); }

// A volatile variable keeps arithmetic from being folded, shared or moved past a change of the environment.
ir::Value* Lowering::in_place(Value* value) {
  if (!value->type.is_floating() || !follows_environment_) return value;
  Value* variable = b_.local(value->type.size(), value->type.size());
  b_.store(variable, value, {.is_volatile = true});
  return b_.load(value->type, variable, {.is_volatile = true});
}

ir::Value* Lowering::advance(Value* pointer, Value* count, QualType element, bool backwards) {
  Value* index = b_.cast(count, ir::kIndex);
  if (backwards) index = b_.neg(index);
  if (element->isVariableArrayType()) return b_.offset(pointer, b_.mul(index, bytes_of(element)), 1);
  return b_.offset(pointer, index, size(element));
}

ir::Value* Lowering::unary(const UnaryOperator& expression) {
  const Expr* operand = expression.getSubExpr();
  switch (expression.getOpcode()) {
    case UO_AddrOf:
      if (!expression.getType()->isMemberDataPointerType()) return address(operand);
      return b_.index(static_cast<std::int64_t>(context_.getFieldOffset(cast<DeclRefExpr>(operand)->getDecl()) / 8));
    case UO_Real:
    case UO_Imag:
      return convert(pair(operand),
                     context_.getComplexType(expression.getType()))[expression.getOpcode() == UO_Imag ? 1 : 0];
    case UO_Plus: return scalar(operand);
    case UO_Minus: return b_.neg(scalar(operand));
    case UO_LNot: return b_.logical_not(b_.cast(scalar(operand), ir::kBool));
    case UO_Not: return b_.make(Kind::Not, type_of(expression.getType()), {scalar(operand)});
    case UO_PreInc:  // A value in C, and a place in C++.
    case UO_PreDec: return read(increment(expression).first);
    case UO_PostInc:
    case UO_PostDec: return increment(expression).second;
    default: return refuse(expression);
  }
}

std::pair<Lowering::Place, ir::Value*> Lowering::increment(const UnaryOperator& expression) {
  const Place target = place(expression.getSubExpr());
  Value* before = read(target);
  const QualType type = target.type.getUnqualifiedType();
  const QualType wide = context_.isPromotableIntegerType(type) ? context_.getPromotedIntegerType(type) : type;
  const QualType step = type->isPointerType() ? context_.IntTy : wide;
  Value* after = arithmetic(expression.isIncrementOp() ? BO_Add : BO_Sub, convert(before, wide), wide,
                            b_.number(type_of(step), 1), step);
  write(target, convert(after, type));
  return {target, before};
}

ir::Value* Lowering::binary(const BinaryOperator& expression) {
  const Expr* left = expression.getLHS();
  const Expr* right = expression.getRHS();
  if (expression.isCommaOp()) {
    discard(left);
    return scalar(right);
  }
  if (expression.isAssignmentOp()) return read(assign(expression));  // A value in C.
  if (expression.isLogicalOp()) {
    const bool is_and = expression.getOpcode() == BO_LAnd;
    Value* first = b_.cast(scalar(left), ir::kBool);
    return b_
        .branch(
            is_and ? first : b_.logical_not(first), [&] { return ir::Values{b_.cast(scalar(right), ir::kBool)}; },
            [&] { return ir::Values{b_.boolean(!is_and)}; })
        .front();
  }
  if (expression.isEqualityOp() && (is_pair(left->getType()) || is_pair(right->getType()))) {
    Value* equal = are_equal(left, right);
    return expression.getOpcode() == BO_EQ ? equal : b_.logical_not(equal);
  }
  if (expression.isPtrMemOp()) return read(pointed_member(expression));
  Value* first = scalar(left);
  Value* second = scalar(right);
  return arithmetic(expression.getOpcode(), first, left->getType(), second, right->getType(),
                    contraction_of(expression, context_.getLangOpts()));
}

ir::Value* Lowering::arithmetic(BinaryOperatorKind operation, Value* left, QualType left_type, Value* right,
                                QualType right_type, ir::Contraction contraction) {
  if (BinaryOperator::isAdditiveOp(operation) && left->type.is_pointer() && right->type.is_pointer()) {
    Value* bytes = b_.make(Kind::Distance, ir::kIndex, {left, right});
    return b_.make(Kind::Div, ir::kIndex, {bytes, bytes_of(left_type->getPointeeType())}, {.exact = true});
  }
  if (BinaryOperator::isAdditiveOp(operation) && left_type->isPointerType())
    return advance(left, right, left_type->getPointeeType(), operation == BO_Sub);
  if (operation == BO_Add && right_type->isPointerType()) return advance(right, left, right_type->getPointeeType());
  if (left->type != right->type && !BinaryOperator::isShiftOp(operation))
    return refuse("cannot differentiate this operator");

  switch (operation) {
    case BO_Add:
    case BO_Sub:
      return b_.make(operation == BO_Add ? Kind::Add : Kind::Sub, left->type, {left, right},
                     {.contraction = left->type.is_floating() ? contraction : ir::Contraction::None});
    case BO_Mul: return b_.mul(left, right);
    case BO_Div: return b_.binary(Kind::Div, left, right);
    case BO_Rem: return b_.binary(Kind::Rem, left, right);
    case BO_And: return b_.binary(Kind::And, left, right);
    case BO_Or: return b_.binary(Kind::Or, left, right);
    case BO_Xor: return b_.binary(Kind::Xor, left, right);
    case BO_Shl: return b_.binary(Kind::Shl, left, right);
    case BO_Shr: return b_.binary(Kind::Shr, left, right);
    // Ebb's own stand-ins are written to have the right derivative on each path, so their tests are no short cuts.
    case BO_EQ:
    case BO_NE:
      return b_.make(operation == BO_EQ ? Kind::Eq : Kind::Ne, ir::kBool, {left, right},
                     {.settled = left->type.is_floating() && is_in_ebb(&definition_) && is_layer(definition_)});
    case BO_LT: return b_.compare(Kind::Lt, left, right);
    case BO_LE: return b_.compare(Kind::Le, left, right);
    case BO_GT: return b_.compare(Kind::Lt, right, left);
    case BO_GE: return b_.compare(Kind::Le, right, left);
    default: return refuse("cannot differentiate this operator");
  }
}

// The right operand is evaluated first.
Lowering::Place Lowering::assign(const BinaryOperator& expression) {
  const Expr* right = expression.getRHS();
  if (is_pair(expression.getType()) || is_pair(right->getType())) return assign_pair(expression);
  if (expression.getType()->isRecordType()) {
    Value* source = address(right);
    const Place target = place(expression.getLHS());
    copy(target.address, source, target.type);
    return target;
  }
  Value* value = scalar(right);
  const Place target = place(expression.getLHS());
  if (const auto* compound = dyn_cast<CompoundAssignOperator>(&expression)) {
    const QualType wide = compound->getComputationLHSType();
    const BinaryOperatorKind operation = BinaryOperator::getOpForCompoundAssignment(expression.getOpcode());
    if (!wide->isPointerType() && !BinaryOperator::isShiftOp(operation)) value = convert(value, wide);
    value = arithmetic(operation, convert(read(target), wide), wide, value, right->getType(),
                       contraction_of(expression, context_.getLangOpts()));
    value = in_place(convert(value, target.type));
  }
  write(target, value);
  return target;
}

ir::Value* Lowering::object_of(const Expr* pointer_or_object) {
  return pointer_or_object->getType()->isPointerType() ? scalar(pointer_or_object) : address(pointer_or_object);
}

Lowering::Place Lowering::pointed_member(const BinaryOperator& expression) {
  Value* object = object_of(expression.getLHS());
  return {b_.offset(object, scalar(expression.getRHS()), 1), expression.getType()};
}

// The value is that of one of the constants of its class, each of which holds a single integer.
void Lowering::compare_three_ways(Value* at, const BinaryOperator& expression) {
  const ComparisonCategoryInfo& category = context_.CompCategories.getInfoForType(expression.getType());
  const FieldDecl& member = **category.Record->field_begin();
  const auto code = [&](const ComparisonCategoryInfo::ValueInfo* outcome) {
    return b_.integer(type_of(member.getType()), outcome->getIntValue().getExtValue());
  };
  Value* left = scalar(expression.getLHS());
  Value* right = scalar(expression.getRHS());
  Value* outcome = code(category.getEqualOrEquiv());
  if (category.isPartial())
    outcome = b_.select(b_.compare(Kind::Eq, left, right), outcome, code(category.getUnordered()));
  outcome = b_.select(b_.compare(Kind::Lt, right, left), code(category.getGreater()), outcome);
  write(field(at, member), b_.select(b_.compare(Kind::Lt, left, right), code(category.getLess()), outcome));
}

ir::Value* Lowering::scalar_cast(const CastExpr& cast) {
  const Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case CK_LValueToRValue: {
      const Expr* source = unwrap(operand);
      const auto* reference = dyn_cast<DeclRefExpr>(source);
      const bool is_variable = reference != nullptr && variables_.contains(reference->getDecl());
      if (isa<DeclRefExpr, MemberExpr>(source) && !is_variable && source->getType().isConstQualified())
        if (Value* known = constant(cast)) return known;
      if (const auto* invocation = dyn_cast<CallExpr>(source)) {
        const Position position(*this, source->getExprLoc());
        return call(*invocation, nullptr, /*read_at_once=*/true);
      }
      // Reading each arm, in place of choosing an address, lets both stay in registers.
      if (const auto* choice = dyn_cast<ConditionalOperator>(source))
        return conditional(*choice, type_of(cast.getType()), [&](const Expr* arm) { return scalar(arm); });
      return read(place(operand));
    }
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay: return address(operand);
    case CK_BitCast:
    case CK_NoOp:
      if (isa<ExplicitCastExpr>(cast)) evaluate_lengths(cast.getType());
      return scalar(operand);
    case CK_NullToPointer:
    case CK_NullToMemberPointer: discard(operand); return null_value(cast.getType());
    case CK_FloatingComplexToReal:
    case CK_FloatingComplexToBoolean:
    case CK_IntegralComplexToReal:
    case CK_IntegralComplexToBoolean: return pair_to_scalar(cast);
    case CK_MemberPointerToBoolean:
    case CK_BaseToDerivedMemberPointer:
    case CK_DerivedToBaseMemberPointer:
    case CK_ReinterpretMemberPointer:
      return is_pair(operand->getType()) ? pair_to_scalar(cast) : field_pointer_cast(cast);
    case CK_Dynamic:
      return dynamic_cast_to(scalar(operand), operand->getType()->getPointeeType(), cast.getType()->getPointeeType(),
                             /*must_succeed=*/false);
    case CK_ToVoid: discard(operand); return nullptr;
    case CK_DerivedToBase:
    case CK_BaseToDerived:
    case CK_UncheckedDerivedToBase: {
      const bool may_be_null = cast.getCastKind() != CK_UncheckedDerivedToBase && !isa<CXXThisExpr>(unwrap(operand));
      return adjust_to_base(scalar(operand), cast, may_be_null);
    }
    case CK_LValueToRValueBitCast:
      if (!scalar_type(context_, operand->getType())) return refuse(cast);
      return b_.make(Kind::Bitcast, type_of(cast.getType()), {read(place(operand))});
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_IntegralToPointer:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral:
    case CK_PointerToBoolean:
    case CK_PointerToIntegral: return convert(scalar(operand), cast.getType());
    default: return refuse(cast);
  }
}

Lowering::Place Lowering::place_cast(const CastExpr& cast) {
  const Expr* operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
    case CK_NoOp: return {address(operand), cast.getType()};
    case CK_Dynamic:
      return {dynamic_cast_to(address(operand), operand->getType(), cast.getType(), /*must_succeed=*/true),
              cast.getType()};
    case CK_LValueBitCast: return {address(operand), cast.getType(), nullptr, true};
    case CK_DerivedToBase:
    case CK_BaseToDerived:
    case CK_UncheckedDerivedToBase: return {adjust_to_base(address(operand), cast, false), cast.getType()};
    default: return {refuse(cast), cast.getType()};
  }
}

}  // namespace ebb::frontend
