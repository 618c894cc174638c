// Objects in memory: initialising, copying and destroying them.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"
#include "llvm/ADT/ScopeExit.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// An object with no more scalars than this is copied or zeroed one by one, so that it can live in registers.
constexpr std::int64_t kMostSeparateScalars = 36;

std::optional<std::vector<Leaf>> few_leaves(const ASTContext& context, QualType type) {
  auto leaves = leaves_of(context, type);
  if (!leaves) return std::nullopt;
  std::int64_t count = 0;
  for (const Leaf& leaf : *leaves) count += leaf.count;
  // Bytes that may be storage for anything are copied as such.
  const bool is_typed = count < 4 || layout_of(context, type);
  return count <= kMostSeparateScalars && is_typed ? leaves : std::nullopt;
}

// Whether an access of the leaf's own type would break the rules on aliasing or alignment.
bool needs_punning(const ASTContext& context, QualType object, const Leaf& leaf) {
  const std::int64_t alignment = context.getTypeAlignInChars(leaf.type).getQuantity();
  return is_punned(leaf.type) || leaf.is_overlaid || leaf.offset % alignment != 0 ||
         context.getTypeAlignInChars(object).getQuantity() < alignment;
}

}  // namespace

ir::Value* Lowering::allocate(Flow::Scope& scope, QualType type) {
  const auto alignment =
      type->isReferenceType() ? ir::kPointer.size() : context_.getTypeAlignInChars(type).getQuantity();
  return scope.allocate(size(type), static_cast<unsigned>(alignment));
}

ir::Value* Lowering::temporary(const Expr* expression, Flow::Scope& scope) {
  const QualType type = expression->getType();
  Value* storage = allocate(scope, type);
  initialise(storage, type, expression);
  destroy_at_exit(scope, storage, type);
  return storage;
}

const ir::Layout* Lowering::layout(QualType element) {
  auto found = element->isIncompleteType() ? std::nullopt : layout_of(context_, element);
  return found ? b_.program().add(std::move(*found)) : nullptr;
}

void Lowering::initialise(Value* at, QualType type, const Expr* initialiser) {
  if (type->isReferenceType()) return b_.store(at, address(initialiser));
  if (scalar_type(context_, type)) return write({at, type.getUnqualifiedType()}, scalar(initialiser));
  const Expr& inner = *unwrap(initialiser);
  const Position position(*this, inner.getExprLoc());
  initialise_aggregate(at, type, inner);
}

void Lowering::initialise_aggregate(Value* at, QualType type, const Expr& e) {
  const auto nested = [&](const Expr* inner) -> Value* {
    initialise(at, type, inner);
    return nullptr;
  };
  if (is_pair(type) && is_pair_operation(e)) return write_pair({at, type}, pair(&e));
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&e)) return construct(at, type, *construction);
  if (const auto* invocation = dyn_cast<CallExpr>(&e); invocation != nullptr && e.isPRValue())
    return (void)call(*invocation, at);
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(&e))
    return (void)conditional(*choice, std::nullopt, nested);

  switch (e.getStmtClass()) {
    case Stmt::InitListExprClass: {
      const auto& list = cast<InitListExpr>(e);
      if (list.isStringLiteralInit()) return (void)nested(list.getInit(0));
      return initialise_list(at, type, list.inits(), list.getArrayFiller(), list.getInitializedFieldInUnion());
    }
    case Stmt::CXXParenListInitExprClass: {
      const auto& list = cast<CXXParenListInitExpr>(e);
      return initialise_list(at, type, list.getInitExprs(), list.getArrayFiller(), list.getInitializedFieldInUnion());
    }
    case Stmt::ImplicitValueInitExprClass:
    case Stmt::CXXScalarValueInitExprClass: return zero(at, type);
    case Stmt::CXXDefaultInitExprClass: return (void)with_default_member(cast<CXXDefaultInitExpr>(e), nested);
    case Stmt::CompoundLiteralExprClass: return (void)nested(cast<CompoundLiteralExpr>(e).getInitializer());
    case Stmt::LambdaExprClass: {
      const auto& lambda = cast<LambdaExpr>(e);
      for (auto [member, value] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
        if (value == nullptr)
          refuse(e);
        else
          initialise_field(at, *member, value);
      return;
    }
    case Stmt::CXXStdInitializerListExprClass: {
      const Expr* array = cast<CXXStdInitializerListExpr>(e).getSubExpr();
      const auto count = static_cast<std::int64_t>(context_.getAsConstantArrayType(array->getType())->getZExtSize());
      b_.store(at, address(array));
      return b_.store(b_.offset(at, ir::kPointer.size()), b_.integer(type_of(context_.getSizeType()), count));
    }
    case Stmt::ArrayInitLoopExprClass: {
      const auto& each = cast<ArrayInitLoopExpr>(e);
      bind_opaque(*each.getCommonExpr());
      return initialise_elements(at, each.getSubExpr()->getType(), b_.index(0),
                                 b_.index(each.getArraySize().getSExtValue()), each.getSubExpr());
    }
    case Stmt::CXXInheritedCtorInitExprClass: {
      ir::Values passed(b_.parameters());
      passed.front() = at;
      return call_constructor(*cast<CXXInheritedCtorInitExpr>(e).getConstructor(), passed, e);
    }
    case Stmt::StringLiteralClass: {
      const auto& text = cast<StringLiteral>(e);
      zero(at, type);
      const std::int64_t bytes = std::min<std::int64_t>(text.getByteLength(), size(type));
      return (void)b_.append(ir::Kind::Copy, {}, {at, address(&text), b_.index(bytes)},
                             {.layout = layout(context_.IntTy)});
    }
    case Stmt::BinaryOperatorClass:
      if (cast<BinaryOperator>(e).getOpcode() == BO_Cmp) return compare_three_ways(at, cast<BinaryOperator>(e));
      if (cast<BinaryOperator>(e).isAssignmentOp()) return copy(at, assign(cast<BinaryOperator>(e)).address, type);
      if (!cast<BinaryOperator>(e).isCommaOp()) break;
      discard(cast<BinaryOperator>(e).getLHS());
      return (void)nested(cast<BinaryOperator>(e).getRHS());
    case Stmt::MemberExprClass: return copy(at, member(cast<MemberExpr>(e)).address, type);
    case Stmt::BuiltinBitCastExprClass:
      return (void)copy_bytes(at, type, address(cast<CastExpr>(e).getSubExpr()),
                              cast<CastExpr>(e).getSubExpr()->getType(), b_.index(size(type)));
    case Stmt::ImplicitCastExprClass:
      if (cast<CastExpr>(e).getCastKind() != CK_LValueToRValue) break;
      return copy(at, address(cast<CastExpr>(e).getSubExpr()), type);
    default: break;
  }
  refuse(e);
}

void Lowering::initialise_field(Value* object, const FieldDecl& member, const Expr* initialiser) {
  if (member.isBitField()) return write({object, member.getType(), &member}, scalar(initialiser));
  if (scalar_type(context_, member.getType()) && !member.getType()->isReferenceType())
    return write(field(object, member), scalar(initialiser));
  initialise(b_.offset(object, offset_of(context_, &member)), member.getType(), initialiser);
}

void Lowering::initialise_list(Value* at, QualType type, llvm::ArrayRef<Expr*> elements, const Expr* filler,
                               const FieldDecl* union_member) {
  // What is built already is destroyed if a later element throws.
  llvm::SmallVector<Value*, 2> protections;
  const llvm::scope_exit dismiss([&] {
    for (Value* token : protections) flow_.dismiss(token);
  });
  const auto protect = [&](Value* part, QualType part_type) {
    if (part_type.isDestructedType() != QualType::DK_none && (!elements.empty() || filler != nullptr))
      protections.push_back(flow_.on_unwind([&] { destroy(part, part_type); }));
  };
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    Value* given = b_.index(std::ssize(elements));
    for (std::int64_t offset = 0; !elements.empty(); offset += size(element)) {
      initialise(b_.offset(at, offset), element, consume_front(elements));
      protect(b_.offset(at, offset), element);
    }
    if (filler != nullptr) initialise_elements(at, element, given, b_.index(array->getSExtSize()), filler);
    return;
  }
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr) return (void)type_of(type);
  const llvm::SaveAndRestore object(object_being_built_, at);
  if (record->isUnion()) {
    if (union_member != nullptr && !elements.empty()) return initialise_field(at, *union_member, elements.front());
    return zero(at, type);
  }
  const ASTRecordLayout& layout = context_.getASTRecordLayout(record);
  for (const CXXBaseSpecifier& base : bases_of(*record)) {
    Value* part = b_.offset(at, layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity());
    initialise(part, base.getType(), consume_front(elements));
    protect(part, base.getType());
  }
  for (const FieldDecl* member : record->fields()) {
    if (member->isUnnamedBitField() || elements.empty()) continue;
    initialise_field(at, *member, consume_front(elements));
    protect(b_.offset(at, offset_of(context_, member)), member->getType());
  }
}

void Lowering::initialise_elements(Value* first, QualType element, Value* from, Value* to, const Expr* initialiser) {
  if (isa<ImplicitValueInitExpr>(initialiser)) return zero(advance(first, from, element), element, b_.sub(to, from));
  b_.counted(from, to, {}, [&](llvm::ArrayRef<Value*> index) {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
    const llvm::SaveAndRestore current(array_index_, index.front());
    // The elements before one that throws are destroyed.
    Value* token = element.isDestructedType() != QualType::DK_none ? flow_.on_unwind([&] {
      destroy_elements(advance(first, from, element), element, b_.sub(index.front(), from));
    })
                                                                   : nullptr;
    initialise(advance(first, index.front(), element), element, initialiser);
    flow_.dismiss(token);
    return ir::Values{};
  });
}

void Lowering::construct(Value* at, QualType type, const CXXConstructExpr& expression) {
  const CXXConstructorDecl& constructor = *expression.getConstructor();
  const bool is_copy = constructor.isCopyOrMoveConstructor();
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
    if (constructor.isTrivial() && !expression.requiresZeroInitialization()) return;
    return initialise_elements(at, array->getElementType(), b_.index(0), b_.index(array->getSExtSize()), &expression);
  }
  if (expression.requiresZeroInitialization()) {
    // As a base, the class has its virtual bases elsewhere.
    if (&expression == part_being_built_.first && constructor.getParent()->getNumVBases() > 0)
      b_.append(ir::Kind::Fill, {},
                {at, b_.zero(ir::kInt),
                 b_.index(context_.getASTRecordLayout(constructor.getParent()).getNonVirtualSize().getQuantity())});
    else
      zero(at, type);
  }
  if (constructor.isTrivial()) return is_copy ? copy(at, address(expression.getArg(0)), type) : void();
  if (constructor.isVariadic()) return (void)refuse(expression);

  const Signature signature = Signature::of(constructor);
  const bool right_to_left = importer_.options().arguments_right_to_left && !expression.isListInitialization();
  ir::Values passed = arguments({expression.getArgs(), expression.getNumArgs()},
                                llvm::ArrayRef(signature.parameters).drop_front(), right_to_left);
  passed.insert(passed.begin(), at);
  call_constructor(constructor, passed, expression);
}

void Lowering::call_constructor(const CXXConstructorDecl& constructor, llvm::ArrayRef<Value*> arguments,
                                const Expr& e) {
  if (&e == part_being_built_.first) return call_on_part(constructor, arguments, part_being_built_.second);
  call_function(constructor, arguments);
}

void Lowering::destroy(Value* at, QualType type) {
  if (type.isDestructedType() == QualType::DK_none) return;
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(type))
    return destroy_elements(at, array->getElementType(), b_.index(array->getSExtSize()));
  call_function(*importer_.sema().LookupDestructor(type->getAsCXXRecordDecl()), {at});
}

void Lowering::destroy_elements(Value* first, QualType element, Value* count) {
  const auto each = [&](llvm::ArrayRef<Value*> index) {
    destroy(advance(first, index.front(), element), element);
    return ir::Values{};
  };
  b_.counted(b_.index(0), count, {}, each, {.descending = true});
}

void Lowering::destroy_at_exit(Flow::Scope& scope, Value* at, QualType type, bool only_on_unwind) {
  if (type.isDestructedType() != QualType::DK_none)
    scope.add_cleanup([this, at, type] { destroy(at, type); }, only_on_unwind);
}

void Lowering::copy(Value* to, Value* from, QualType type) {
  const auto leaves = few_leaves(context_, type);
  if (!leaves) {
    // A base's tail padding may hold the members of the class derived from it.
    const std::int64_t bytes = context_.getTypeInfoDataSizeInChars(type).Width.getQuantity();
    b_.append(ir::Kind::Copy, {}, {to, from, b_.index(bytes)}, {.layout = layout(type)});
    return;
  }
  for (const Leaf& leaf : *leaves) {
    // A member that was never set is copied too, so a bool may be neither true nor false.
    const ir::Attributes how{.punned = leaf.type->isBooleanType() || needs_punning(context_, type, leaf)};
    for (std::int64_t i = 0; i < leaf.count; ++i) {
      const std::int64_t offset = leaf.offset + i * size(leaf.type);
      b_.store(b_.offset(to, offset), b_.load(type_of(leaf.type), b_.offset(from, offset), how), how);
    }
  }
}

void Lowering::zero(Value* at, QualType element, Value* count) {
  const std::int64_t elements = count != nullptr ? count->as_integer().value_or(kMostSeparateScalars + 1) : 1;
  const auto leaves = elements <= kMostSeparateScalars ? few_leaves(context_, element) : std::nullopt;
  if (!leaves || elements * size(element) > kMostSeparateScalars * 8) {
    if (holds_field_pointer(element))
      refuse("cannot differentiate a function that zeroes this many pointers to members");
    Value* bytes = count != nullptr ? b_.widen(b_.mul(count, b_.index(size(element))))
                                    : b_.index(context_.getTypeInfoDataSizeInChars(element).Width.getQuantity());
    b_.append(ir::Kind::Fill, {}, {at, b_.zero(ir::kInt), bytes}, {.layout = layout(element)});
    return;
  }
  for (std::int64_t k = 0; k < elements; ++k)
    for (const Leaf& leaf : *leaves)
      for (std::int64_t i = 0; i < leaf.count; ++i)
        b_.store(b_.offset(at, k * size(element) + leaf.offset + i * size(leaf.type)), null_value(leaf.type),
                 {.punned = needs_punning(context_, element, leaf)});
}

}  // namespace ebb::frontend
