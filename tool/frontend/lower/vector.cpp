// The members of std::vector that numerical code is made of, lowered to what they mean. The library's own bodies give
// the same results, and serve every other member, but they hide an allocation's size and origin behind branches.
// Both libstdc++ and libc++ keep three pointers: the first element, the end, and the end of the storage.
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

constexpr std::int64_t kEnd = 8;
constexpr std::int64_t kEndOfStorage = 16;

// The element type, if the class is a vector with that layout and the default allocator.
std::optional<QualType> element_of_vector(const ASTContext& context, const CXXRecordDecl& record) {
  const QualType type = context.getCanonicalTagType(&record);
  const ClassTemplateSpecializationDecl* vector = as_standard(type, "vector");
  if (vector == nullptr || as_standard(vector->getTemplateArgs()[1].getAsType(), "allocator") == nullptr)
    return std::nullopt;
  const QualType element = vector->getTemplateArgs()[0].getAsType();
  if (element->isBooleanType() || element->isIncompleteType() || size_of(context, type) != kEndOfStorage + 8)
    return std::nullopt;
  return element;
}

// Copied as bytes, never destroyed, and kept in memory of the default alignment.
bool is_trivial(const ASTContext& context, QualType element) {
  if (!element->isRecordType()) return element->isArithmeticType() && scalar_type(context, element);
  return element.isTriviallyCopyableType(context) && layout_of(context, element) &&
         context.getTypeAlign(element) <= context.getTargetInfo().getNewAlign();
}

// Whether the type is a pointer to such elements, or a vector's iterator, which holds just that.
bool is_contiguous_iterator(const ASTContext& context, QualType type, QualType element) {
  const auto* wrapper = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (wrapper != nullptr && has_trait(*wrapper, Trait::ContiguousIterator))
    type = wrapper->getTemplateArgs()[0].getAsType();
  return type->isPointerType() && !type->getPointeeType().isVolatileQualified() &&
         context.hasSameUnqualifiedType(type->getPointeeType(), element);
}

}  // namespace

ir::Value* Lowering::allocate_vector(Value* vector, QualType element, Value* count) {
  Value* first = allocate_on_heap(ir::ordinary_new(), {b_.mul(count, b_.index(size(element)))});
  first->name = vector->name;
  b_.store(vector, first);
  for (const std::int64_t end : {kEnd, kEndOfStorage}) b_.store(b_.offset(vector, end), advance(first, count, element));
  return first;
}

std::optional<ir::Value*> Lowering::vector_member(const FunctionDecl& callee, llvm::ArrayRef<Value*> arguments) {
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  const auto found = method != nullptr ? element_of_vector(context_, *method->getParent()) : std::nullopt;
  if (!found || method->isStatic()) return std::nullopt;
  const QualType element = *found;
  Value* vector = arguments.front();
  const auto first_of = [&](Value* of) {
    Value* first = b_.load(ir::kPointer, of, {.start = true, .bounded = true});
    first->name = of->name;
    return first;
  };
  if (method->getOverloadedOperator() == OO_Subscript) return advance(first_of(vector), arguments[1], element);
  if (!is_trivial(context_, element)) return std::nullopt;

  if (isa<CXXDestructorDecl>(method)) {
    b_.free(ir::ordinary_delete(), {first_of(vector)});
    return nullptr;
  }
  const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
  if (constructor == nullptr || constructor->getNumParams() == 0) return std::nullopt;
  const auto check_count = [&](Value* count) {
    b_.when(b_.compare(ir::Kind::Lt, b_.integer(count->type, INT64_MAX / size(element)), count),
            [&] { raise("::std::length_error", "cannot create std::vector larger than max_size()"); });
  };
  const auto copy_range = [&](Value* first, Value* last) -> Value* {
    Value* bytes = b_.make(ir::Kind::Distance, ir::kIndex, {last, first});
    Value* count = b_.make(ir::Kind::Div, ir::kIndex, {bytes, b_.index(size(element))}, {.exact = true});
    if (!constructor->isCopyConstructor()) check_count(b_.cast(count, ir::Scalar::U64));
    b_.append(ir::Kind::Copy, {}, {allocate_vector(vector, element, count), first, bytes}, {.layout = layout(element)});
    return nullptr;
  };
  if (constructor->isCopyConstructor())
    return copy_range(first_of(arguments[1]), b_.load(ir::kPointer, b_.offset(arguments[1], kEnd)));
  if (constructor->getPrimaryTemplate() != nullptr) {
    const QualType iterator = constructor->getParamDecl(0)->getType();
    if (!is_contiguous_iterator(context_, iterator, element)) return std::nullopt;
    const auto address = [&](Value* given) { return iterator->isPointerType() ? given : b_.load(ir::kPointer, given); };
    return copy_range(address(arguments[1]), address(arguments[2]));
  }
  if (!constructor->getParamDecl(0)->getType()->isIntegerType()) return std::nullopt;
  const bool has_value =
      constructor->getNumParams() > 1 &&
      context_.hasSameUnqualifiedType(constructor->getParamDecl(1)->getType().getNonReferenceType(), element);
  CXXRecordDecl* record = element->getAsCXXRecordDecl();
  const CXXConstructorDecl* by_default =
      record != nullptr && !has_value ? importer_.sema().LookupDefaultConstructor(record) : nullptr;
  if (record != nullptr && !has_value && (by_default == nullptr || by_default->getNumParams() > 0)) return std::nullopt;

  check_count(arguments[1]);
  Value* count = b_.widen(arguments[1]);
  Value* value = has_value && record == nullptr ? read({arguments[2], element}) : nullptr;
  Value* first = allocate_vector(vector, element, count);
  if (!has_value && (by_default == nullptr || !by_default->isUserProvided())) zero(first, element, count);
  if (!has_value && (by_default == nullptr || by_default->isTrivial())) return nullptr;
  Value* token = has_value ? nullptr : flow_.on_unwind([&] { b_.free(ir::ordinary_delete(), {first}); });
  b_.counted(b_.index(0), count, {}, [&](llvm::ArrayRef<Value*> index) {
    Value* at = advance(first, index.front(), element);
    if (!has_value)
      call_function(*by_default, {at});
    else if (value != nullptr)
      write({at, element}, value);
    else
      copy(at, arguments[2], element);
    return ir::Values{};
  });
  flow_.dismiss(token);
  return nullptr;
}

}  // namespace ebb::frontend
