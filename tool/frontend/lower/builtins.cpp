// Functions that the compiler knows, and whose meaning is not in a body.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// What a pointer pointed to before it was converted to void*.
QualType element_behind(const ASTContext& context, const Expr* pointer) {
  while (const auto* cast = dyn_cast<CastExpr>(pointer->IgnoreParens())) {
    if (!llvm::is_contained({CK_BitCast, CK_NoOp}, cast->getCastKind())) break;
    pointer = cast->getSubExpr();
  }
  if (!pointer->getType()->isPointerType()) return context.VoidTy;
  return context.getBaseElementType(pointer->getType()->getPointeeType()).getCanonicalType().getUnqualifiedType();
}

bool is_whole_number_of(const ir::Value* bytes, std::int64_t stride) {
  const auto known = bytes->as_integer();
  return !known || *known % stride == 0;
}

}  // namespace

const FunctionDecl* Lowering::library_function(const FunctionDecl& function) {
  if (const FunctionDecl* counterpart = complex_body(function)) return counterpart;
  llvm::StringRef name = function.getBuiltinID() != 0 && function.getIdentifier() != nullptr ? function.getName() : "";
  if (!name.consume_front("__builtin_")) return nullptr;
  for (const NamedDecl* found : context_.getTranslationUnitDecl()->lookup(&context_.Idents.get(name))) {
    const auto* counterpart = dyn_cast<FunctionDecl>(found->getUnderlyingDecl());
    if (counterpart != nullptr && counterpart->isExternC() &&
        context_.hasSameFunctionTypeIgnoringExceptionSpec(counterpart->getType(), function.getType()))
      return counterpart;
  }
  return nullptr;
}

std::optional<ir::Value*> Lowering::builtin(const CallExpr& expression, const FunctionDecl& callee, Value* result) {
  const auto operand = [&](unsigned i) { return expression.getArg(i); };
  const unsigned id = callee.getBuiltinID();
  switch (id) {
    case 0: return std::nullopt;
    case Builtin::BImove:
    case Builtin::BImove_if_noexcept:
    case Builtin::BIforward:
    case Builtin::BIforward_like:
    case Builtin::BIas_const:
    case Builtin::BIaddressof:
    case Builtin::BI__addressof:
    case Builtin::BI__builtin_addressof: return address(operand(0));
    case Builtin::BI__builtin_expect:
    case Builtin::BI__builtin_expect_with_probability:
    case Builtin::BI__builtin_unpredictable:
    case Builtin::BI__builtin_assume_aligned:
    case Builtin::BI__builtin_launder: return scalar(operand(0));
    case Builtin::BI__builtin_is_constant_evaluated:
    case Builtin::BI__builtin_constant_p: return b_.zero(type_of(expression.getType()));
    case Builtin::BI__builtin_assume: return nullptr;
    case Builtin::BI__builtin_prefetch: discard(operand(0)); return nullptr;
    case Builtin::BImemcpy:
    case Builtin::BImemmove:
    case Builtin::BI__builtin_memcpy:
    case Builtin::BI__builtin_memmove: return copy_bytes(expression);
    case Builtin::BImemset:
    case Builtin::BI__builtin_memset: return fill_bytes(expression);
    case Builtin::BI__builtin_complex:
      write_pair({result, expression.getType()}, {scalar(operand(0)), scalar(operand(1))});
      return nullptr;
    case Builtin::BIalloca:
    case Builtin::BI__builtin_alloca:
      return refuse("cannot differentiate a function that calls 'alloca'; use a std::vector");
    case Builtin::BI__builtin_operator_new:
    case Builtin::BI__builtin_operator_delete: {
      ir::Values passed{scalar(operand(0))};
      bool is_nothrow = false;  // Only the usual forms can be called, and they take no other class.
      for (const Expr* extra : llvm::drop_begin(expression.arguments())) {
        is_nothrow |= extra->getType()->isRecordType();
        if (extra->getType()->isAlignValT()) passed.push_back(scalar(extra));
      }
      return call_global_operator(id == Builtin::BI__builtin_operator_new, /*is_array=*/false, is_nothrow, passed);
    }
    default: break;
  }
  const bool takes_numbers =
      llvm::any_of(expression.arguments(), [](const Expr* given) { return given->getType()->isArithmeticType(); });
  if (!takes_numbers && result == nullptr)
    if (Value* known = constant(expression)) return known;
  if (!context_.BuiltinInfo.hasCustomTypechecking(id)) return std::nullopt;

  // The call, not the declaration, has the types.
  const Signature signature = signature_of_call(expression.getType(), {expression.getArgs(), expression.getNumArgs()});
  const ir::Values passed = arguments({expression.getArgs(), expression.getNumArgs()}, signature.parameters, false);
  return emit_call(importer_.opaque(callee, signature), passed, result);
}

ir::Value* Lowering::copy_bytes(const CallExpr& expression) {
  const QualType to_type = element_behind(context_, expression.getArg(0));
  const QualType from_type = element_behind(context_, expression.getArg(1));
  Value* to = scalar(expression.getArg(0));
  Value* from = scalar(expression.getArg(1));
  return copy_bytes(to, to_type, from, from_type, b_.widen(scalar(expression.getArg(2))));
}

ir::Value* Lowering::copy_bytes(Value* to, QualType to_type, Value* from, QualType from_type, Value* bytes) {
  const auto is_one = [&](QualType type) { return !type->isIncompleteType() && bytes->as_integer() == size(type); };

  if (to_type->isArithmeticType() && from_type->isArithmeticType() && is_one(to_type) && is_one(from_type) &&
      !is_pair(to_type) && !is_pair(from_type) && !to_type->isBooleanType()) {
    Value* value = b_.load(type_of(from_type), from, {.punned = true});
    b_.store(to, b_.make(ir::Kind::Bitcast, type_of(to_type), {value}), {.punned = true});
    return to;
  }
  const ir::Layout* known = layout(to_type);
  const ir::Layout* source = layout(from_type);
  const auto same_runs = [](const ir::Layout::Run& a, const ir::Layout::Run& b) {
    return a.offset == b.offset && a.type == b.type && a.count == b.count;
  };
  const bool agree =
      known != nullptr && source != nullptr && llvm::equal(known->runs, source->runs, same_runs) &&
      (known->runs.empty() || (known->stride == source->stride && is_whole_number_of(bytes, known->stride)));
  // Between an integer array and a floating one, the bits of a value may become an integer's.
  const bool reinterprets = known != nullptr && source != nullptr && known->runs.empty() != source->runs.empty();
  b_.append(ir::Kind::Copy, {}, {to, from, bytes}, {.layout = agree ? known : nullptr, .raw_bits = reinterprets});
  return to;
}

ir::Value* Lowering::fill_bytes(const CallExpr& expression) {
  Value* to = scalar(expression.getArg(0));
  Value* byte = scalar(expression.getArg(1));
  Value* bytes = b_.widen(scalar(expression.getArg(2)));
  b_.append(ir::Kind::Fill, {}, {to, byte, bytes}, {.layout = layout(element_behind(context_, expression.getArg(0)))});
  return to;
}

}  // namespace ebb::frontend
