// Arithmetic on constants.
#include "ir/fold.h"

namespace ebb::ir {
namespace {

using llvm::APFloat;
using llvm::APInt;

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

Value* convert(Builder& builder, const Value& from, Type to) {
  if (from.type.is_floating()) {
    if (to.is_floating()) return builder.floating(to, from.as_float());
    if (to.is_bool()) return builder.boolean(!from.as_float().isZero());
    llvm::APSInt whole(to.width(), !to.is_signed());
    bool exact = false;
    if (from.as_float().convertToInteger(whole, APFloat::rmTowardZero, &exact) == APFloat::opInvalidOp) return nullptr;
    return builder.program().constant(to, whole);
  }
  if (to.is_floating()) {
    APFloat number(to.semantics());
    number.convertFromAPInt(from.bits, from.type.is_signed(), kNearest);
    return builder.floating(to, number);
  }
  if (to.is_bool()) return builder.boolean(!from.bits.isZero());
  return builder.program().constant(
      to, from.type.is_signed() ? from.bits.sextOrTrunc(to.width()) : from.bits.zextOrTrunc(to.width()));
}

Value* evaluate_floating(Builder& builder, Kind kind, Type type, const APFloat& a, const APFloat& b) {
  switch (kind) {
    case Kind::Add: return builder.floating(type, a + b);
    case Kind::Sub: return builder.floating(type, a - b);
    case Kind::Mul: return builder.floating(type, a * b);
    case Kind::Div: return builder.floating(type, a / b);
    case Kind::Neg: return builder.floating(type, -a);
    case Kind::Eq: return builder.boolean(a == b);
    case Kind::Ne: return builder.boolean(a != b);
    case Kind::Lt: return builder.boolean(a < b);
    case Kind::Le: return builder.boolean(a <= b);
    default: return nullptr;
  }
}

std::optional<APInt> evaluate_integer(Kind kind, bool is_signed, const APInt& a, const APInt& b) {
  const auto truth = [](bool holds) { return APInt(1, holds ? 1 : 0); };
  if ((kind == Kind::Div || kind == Kind::Rem) && b.isZero()) return std::nullopt;
  if ((kind == Kind::Shl || kind == Kind::Shr) && b.uge(a.getBitWidth())) return std::nullopt;
  switch (kind) {
    case Kind::Add: return a + b;
    case Kind::Sub: return a - b;
    case Kind::Mul: return a * b;
    case Kind::Div: return is_signed ? a.sdiv(b) : a.udiv(b);
    case Kind::Rem: return is_signed ? a.srem(b) : a.urem(b);
    case Kind::Neg: return -a;
    case Kind::And: return a & b;
    case Kind::Or: return a | b;
    case Kind::Xor: return a ^ b;
    case Kind::Not: return ~a;
    case Kind::Shl: return a.shl(b.getZExtValue());
    case Kind::Shr: return is_signed ? a.ashr(b.getZExtValue()) : a.lshr(b.getZExtValue());
    case Kind::Eq: return truth(a == b);
    case Kind::Ne: return truth(a != b);
    case Kind::Lt: return truth(is_signed ? a.slt(b) : a.ult(b));
    case Kind::Le: return truth(is_signed ? a.sle(b) : a.ule(b));
    default: return std::nullopt;
  }
}

}  // namespace

Value* evaluate(Builder& builder, const Op& op) {
  const Type type = op.result()->type;
  const Value& a = *op.operands.front();
  const Value& b = *op.operands.back();
  if (op.is(Kind::Cast)) return convert(builder, a, type);
  if (op.is(Kind::Bitcast))
    return type.scalar == Scalar::F80 || a.type.scalar == Scalar::F80 || type.is_bool() || a.type.is_bool()
               ? nullptr
               : builder.program().constant(type, a.bits);
  if (a.type.is_floating())
    return a.type == b.type ? evaluate_floating(builder, op.kind, type, a.as_float(), b.as_float()) : nullptr;
  const auto bits = evaluate_integer(op.kind, a.type.is_signed(), a.bits, b.bits);
  return bits ? builder.program().constant(type, *bits) : nullptr;
}

}  // namespace ebb::ir
