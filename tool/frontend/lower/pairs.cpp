// Values that are two scalars: complex numbers, and pointers to methods.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;
using ir::Kind;

namespace {

QualType part_type(const ASTContext& context, QualType pair) {
  const auto* complex = pair->getAs<ComplexType>();
  return complex != nullptr ? complex->getElementType() : context.UnsignedLongTy;
}

// A member of ebb::detail::ComplexMath<real>, or null if it has none of that name.
const FunctionDecl* complex_math(const Importer& importer, QualType real, llvm::StringRef name) {
  // A C file has no runtime, and the first file of a program always does.
  Sema& sema = (importer.speller().is_c() ? *importer.linker().files().front() : importer).sema();
  if (!real->isRealFloatingType()) return nullptr;
  for (const QualType own : {sema.Context.FloatTy, sema.Context.DoubleTy, sema.Context.LongDoubleTy})
    if (real->isSpecificBuiltinType(own->castAs<BuiltinType>()->getKind())) real = own;
  auto* math = cast<TemplateDecl>(find_in_runtime(sema.Context, "ComplexMath"));
  const SourceLocation at = math->getLocation();
  TemplateArgumentListInfo arguments(at, at);
  arguments.addArgument(sema.getTrivialTemplateArgumentLoc(TemplateArgument(real), {}, at));
  const QualType type = compatible::instance_of(sema, TemplateName(math), at, arguments);
  if (!sema.isCompleteType(at, type)) return nullptr;
  const auto found = type->getAsCXXRecordDecl()->lookup(&sema.Context.Idents.get(name));
  return found.empty() ? nullptr : dyn_cast<FunctionDecl>(found.front());
}

}  // namespace

Lowering::Place Lowering::pair_part(const Place& whole, unsigned index) {
  const QualType type = part_type(context_, whole.type);
  return {b_.offset(whole.address, index * size(type)), type, nullptr, whole.punned || !whole.type->isAnyComplexType()};
}

Lowering::Pair Lowering::read_pair(const Place& place) {
  return {read(pair_part(place, 0)), read(pair_part(place, 1))};
}

void Lowering::write_pair(const Place& place, Pair value) {
  value = convert(value, place.type);
  for (const unsigned i : {0, 1}) write(pair_part(place, i), value[i]);
}

Lowering::Pair Lowering::convert(Pair value, QualType to) {
  const QualType type = part_type(context_, to);
  return {convert(value[0], type), value[1] != nullptr ? convert(value[1], type) : b_.zero(type_of(type))};
}

bool Lowering::is_pair_operation(const Expr& e) {
  if (const auto* operation = dyn_cast<BinaryOperator>(&e)) return !operation->isCommaOp();
  return isa<CastExpr, UnaryOperator, ImaginaryLiteral, InitListExpr>(e);
}

Lowering::Pair Lowering::pair(const Expr* expression) {
  const Expr& e = *unwrap(expression);
  const QualType type = e.getType();
  if (!is_pair(type)) return {scalar(&e), nullptr};
  if (e.isGLValue() || !is_pair_operation(e)) return read_pair(place(&e));
  const Position position(*this, e.getExprLoc());
  Value* zero = b_.zero(type_of(part_type(context_, type)));
  if (const auto* literal = dyn_cast<ImaginaryLiteral>(&e)) return {zero, scalar(literal->getSubExpr())};
  if (const auto* list = dyn_cast<InitListExpr>(&e)) {
    if (list->getNumInits() == 1) return convert(pair(list->getInit(0)), type);
    return list->getNumInits() == 0 ? Pair{zero, zero} : Pair{scalar(list->getInit(0)), scalar(list->getInit(1))};
  }
  if (const auto* operation = dyn_cast<BinaryOperator>(&e)) {
    if (operation->isAssignmentOp()) return read_pair(assign(*operation));
    const Pair left = pair(operation->getLHS());
    return complex_arithmetic(operation->getOpcode(), left, pair(operation->getRHS()), type);
  }
  if (const auto* conversion = dyn_cast<CastExpr>(&e)) {
    if (conversion->getCastKind() == CK_NullToMemberPointer) return {zero, zero};
    if (conversion->getCastKind() == CK_LValueToRValueBitCast) refuse(e);
    const Pair value = convert(pair(conversion->getSubExpr()), type);
    if (type->isAnyComplexType()) return value;
    return {value[0], b_.add(value[1], b_.integer(zero->type, member_pointer_shift(*conversion)))};
  }
  const auto& operation = cast<UnaryOperator>(e);
  if (operation.getOpcode() == UO_AddrOf)
    return {method_word(*cast<FunctionDecl>(cast<DeclRefExpr>(operation.getSubExpr())->getDecl())), zero};
  const Pair value = pair(operation.getSubExpr());
  if (operation.isIncrementDecrementOp()) refuse(e);
  if (operation.getOpcode() == UO_Plus) return value;
  return {operation.getOpcode() == UO_Minus ? b_.neg(value[0]) : value[0], b_.neg(value[1])};
}

// A real operand has no second part, and multiplies by no zero.
Lowering::Pair Lowering::complex_arithmetic(BinaryOperatorKind operation, Pair left, Pair right, QualType type) {
  const Pair a = convert(left, type);
  const Pair b = convert(right, type);
  if (operation == BO_Add) return {b_.add(a[0], b[0]), right[1] == nullptr ? a[1] : b_.add(a[1], b[1])};
  if (operation == BO_Sub) return {b_.sub(a[0], b[0]), left[1] == nullptr ? b_.neg(b[1]) : b_.sub(a[1], b[1])};
  const Kind kind = operation == BO_Mul ? Kind::Mul : Kind::Div;
  if (right[1] == nullptr) return {b_.binary(kind, a[0], b[0]), b_.binary(kind, a[1], b[0])};
  if (left[1] == nullptr && operation == BO_Mul) return {b_.mul(a[0], b[0]), b_.mul(a[0], b[1])};

  const FunctionDecl* function =
      complex_math(importer_, part_type(context_, type), operation == BO_Mul ? "multiply" : "divide");
  if (function == nullptr) {
    refuse("cannot differentiate a function that multiplies or divides complex integers");
    return a;
  }
  const auto in_memory = [&](Pair value) {
    Value* storage = allocate(flow_.innermost(), type);
    write_pair({storage, type}, value);
    return storage;
  };
  Value* result = allocate(flow_.innermost(), type);
  call_function(*function, {in_memory(a), in_memory(b)}, result);
  return read_pair({result, type});
}

Lowering::Place Lowering::assign_pair(const BinaryOperator& expression) {
  Pair value = pair(expression.getRHS());
  const Place target = place(expression.getLHS());
  if (!is_pair(target.type)) return {refuse(expression), target.type};
  if (const auto* compound = dyn_cast<CompoundAssignOperator>(&expression))
    value = complex_arithmetic(BinaryOperator::getOpForCompoundAssignment(expression.getOpcode()), read_pair(target),
                               value, compound->getComputationResultType());
  write_pair(target, value);
  return target;
}

ir::Value* Lowering::are_equal(const Expr* left, const Expr* right) {
  const QualType type = is_pair(left->getType()) ? left->getType() : right->getType();
  const Pair a = convert(pair(left), type);
  const Pair b = convert(pair(right), type);
  Value* second = b_.compare(Kind::Eq, a[1], b[1]);
  // A null pointer to a method may have any adjustment.
  if (!type->isAnyComplexType()) second = b_.binary(Kind::Or, second, b_.logical_not(b_.cast(a[0], ir::kBool)));
  return b_.binary(Kind::And, b_.compare(Kind::Eq, a[0], b[0]), second);
}

ir::Value* Lowering::pair_to_scalar(const CastExpr& cast) {
  const Pair value = pair(cast.getSubExpr());
  Value* first = convert(value[0], cast.getType());
  return first->type.is_bool() && cast.getSubExpr()->getType()->isAnyComplexType()
             ? b_.binary(Kind::Or, first, b_.cast(value[1], ir::kBool))
             : first;
}

const FunctionDecl* Lowering::complex_body(const FunctionDecl& function) {
  // The library's own takes a short cut on the real axis, which would lose the derivative across it.
  if (function.isInStdNamespace() && function.getIdentifier() != nullptr && function.getName() == "pow" &&
      function.getNumParams() == 2) {
    const auto* base = as_standard(function.getParamDecl(0)->getType().getNonReferenceType(), "complex");
    const QualType real = base != nullptr ? base->getTemplateArgs()[0].getAsType() : QualType();
    if (base != nullptr &&
        context_.hasSameType(function.getParamDecl(1)->getType(), context_.getLValueReferenceType(real.withConst())))
      return complex_math(importer_, real, "real_power");
  }
  const auto* complex =
      function.getNumParams() > 0 ? function.getParamDecl(0)->getType()->getAs<ComplexType>() : nullptr;
  if (complex == nullptr || function.getIdentifier() == nullptr ||
      (function.getBuiltinID() == 0 && !function.isExternC()) || !is_in_library(function.getFirstDecl()))
    return nullptr;
  llvm::StringRef name = function.getName();
  name.consume_front("__builtin_");
  if (!complex->getElementType()->isSpecificBuiltinType(BuiltinType::Double)) name = name.drop_back();
  if (name != "conj" && !name.consume_front("c")) return nullptr;
  return complex_math(importer_, complex->getElementType(), name);
}

// ---- Pointers to members ----

std::int64_t Lowering::member_pointer_shift(const CastExpr& cast) {
  const bool to_derived = cast.getCastKind() == CK_BaseToDerivedMemberPointer;
  if (!to_derived && cast.getCastKind() != CK_DerivedToBaseMemberPointer) return 0;
  const auto class_of = [](const Expr* e) {
    return e->getType()->castAs<MemberPointerType>()->getMostRecentCXXRecordDecl();
  };
  const CXXRecordDecl* from = class_of(cast.getSubExpr());
  const CXXRecordDecl* to = class_of(&cast);
  return to_derived ? *offset_of_base(*to, *from) : -*offset_of_base(*from, *to);
}

ir::Value* Lowering::method_word(const FunctionDecl& method) {
  const ir::Function*& word = importer_.variants()[{Variants::Kind::Address, method.getCanonicalDecl()}];
  if (word == nullptr)
    word = &pure_function(method.getNameAsString(), {context_.UnsignedLongTy, {}},
                          [&speller = importer_.speller(), &method] {
                            const Speller::Text address = speller.address(&method);
                            return address ? Speller::Text("method_word(" + *address + ")") : std::nullopt;
                          });
  return b_.call(*word, {}).front();
}

// A pointer to a field is its offset, or -1.
ir::Value* Lowering::null_value(QualType type) {
  return b_.number(type_of(type), type->isMemberDataPointerType() ? -1 : 0);
}

ir::Value* Lowering::field_pointer_cast(const CastExpr& cast) {
  Value* offset = scalar(cast.getSubExpr());
  Value* is_set = b_.compare(Kind::Ne, offset, null_value(cast.getSubExpr()->getType()));
  if (cast.getCastKind() == CK_MemberPointerToBoolean) return is_set;
  return b_.select(is_set, b_.add(offset, b_.index(member_pointer_shift(cast))), offset);
}

}  // namespace ebb::frontend
