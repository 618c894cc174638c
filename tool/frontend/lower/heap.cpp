// new, delete and the malloc family.
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// The Itanium ABI keeps the count before an array whose elements must be destroyed.
std::int64_t cookie_size(const ASTContext& context, QualType element, bool deallocator_wants_size) {
  if (!deallocator_wants_size && element.isDestructedType() == QualType::DK_none) return 0;
  return std::max<std::int64_t>(ir::kIndex.size(), context.getTypeAlignInChars(element).getQuantity());
}

bool is_named(const FunctionDecl& function, llvm::StringRef name) {
  if (function.getIdentifier() == nullptr || !(function.isExternC() || function.getBuiltinID() != 0)) return false;
  llvm::StringRef own = function.getName();
  own.consume_front("__builtin_");
  return own == name;
}

}  // namespace

ir::Value* Lowering::allocate_on_heap(const ir::Instance& allocator, llvm::ArrayRef<Value*> arguments) {
  return b_.allocate(allocator, llvm::map_to_vector<4>(arguments, [&](Value* argument) { return b_.widen(argument); }));
}

ir::Value* Lowering::call_global_operator(bool allocates, bool is_array, bool is_nothrow,
                                          llvm::ArrayRef<Value*> arguments) {
  using enum ir::Intrinsic;
  const bool is_aligned = arguments.size() > 1;
  const std::string brackets = is_array ? "[]" : "";
  if (allocates)
    return allocate_on_heap(
        {is_nothrow ? (is_aligned ? TryNewAligned : TryNew) : (is_aligned ? NewAligned : New), {brackets}}, arguments);
  b_.free({is_aligned ? DeleteAligned : Delete, {brackets}}, arguments);
  return nullptr;
}

// The block always moves, so that each allocation has one size.
ir::Value* Lowering::reallocate(Value* block, Value* bytes) {
  Value* moved = allocate_on_heap(ir::Intrinsic::Malloc, {bytes});
  b_.when(b_.binary(ir::Kind::And, b_.cast(block, ir::kBool), b_.cast(moved, ir::kBool)), [&] {
    b_.append(ir::Kind::Copy, {}, {moved, block, b_.call(ir::Intrinsic::BytesToCarry, {block, bytes})});
    b_.free(ir::Intrinsic::FreeBlock, {block});
  });
  return moved;
}

// It may run any code of the user's, and end the life of all that it can reach. But no value passes through it.
ir::Value* Lowering::call_bookkeeper(const FunctionDecl& callee, llvm::ArrayRef<Value*> arguments) {
  const Signature signature = Signature::of(callee);
  ir::Native native = describe_function(context_, importer_.speller(), callee, signature);
  native.origin = ir::Origin::NoDerivative;
  for (ir::ParameterModRef& reach : native.parameters) reach.constructs = true;
  return emit_call(importer_.add(callee.getNameAsString(), signature, std::move(native)), arguments, nullptr);
}

// An intrinsic holds text, which in a whole program any file may come to write.
std::string Lowering::allocator_text(const FunctionDecl& allocator) {
  std::string text = *importer_.speller().call(&allocator, {"$0"});
  if (!importer_.linker().is_whole_program()) return text;
  const Signature signature = Signature::of(allocator);
  return importer_.linker().thunks.call(importer_.speller(),
                                        signature.result->isVoidType() ? text : "raw(" + text + ")",
                                        {signature.ir_parameters(context_), signature.ir_results(context_)});
}

std::optional<ir::Value*> Lowering::heap_call(const FunctionDecl& callee, llvm::ArrayRef<Value*> arguments) {
  if (has_trait(callee, Trait::Bookkeeper)) return call_bookkeeper(callee, arguments);
  if (is_named(callee, "malloc")) return allocate_on_heap(ir::Intrinsic::Malloc, arguments);
  if (is_named(callee, "aligned_alloc"))
    return allocate_on_heap(ir::Intrinsic::AlignedAlloc, {arguments[1], arguments[0]});
  if (is_named(callee, "calloc"))
    return allocate_on_heap(ir::Intrinsic::Calloc, {b_.mul(arguments[0], arguments[1]), arguments[0], arguments[1]});
  if (is_named(callee, "realloc")) return reallocate(arguments[0], b_.widen(arguments[1]));
  if (is_named(callee, "free")) {
    b_.free(ir::Intrinsic::FreeBlock, arguments);
    return nullptr;
  }
  if (is_runtime_template(callee, "allocate_with"))
    return allocate_on_heap({ir::Intrinsic::AllocateWith, {allocator_text(callee)}}, arguments);
  if (is_runtime_template(callee, "free_with")) {
    b_.free({ir::Intrinsic::FreeWith, {allocator_text(callee)}}, arguments);
    return nullptr;
  }
  const OverloadedOperatorKind kind = callee.getOverloadedOperator();
  const bool allocates = kind == OO_New || kind == OO_Array_New;
  if (callee.isReservedGlobalPlacementOperator()) return allocates ? arguments[1] : nullptr;
  UnsignedOrNone alignment = std::nullopt;
  bool is_nothrow = false;
  if (!callee.isReplaceableGlobalAllocationFunction(&alignment, &is_nothrow)) return std::nullopt;

  ir::Values operands{arguments[0]};
  if (alignment) operands.push_back(arguments[*alignment - 1]);
  return call_global_operator(allocates, kind == OO_Array_New || kind == OO_Array_Delete, is_nothrow, operands);
}

void Lowering::deallocate(const FunctionDecl& deallocator, Value* pointer, Value* bytes, QualType type) {
  ir::Values passed{pointer};
  for (const ParmVarDecl* parameter : deallocator.parameters().drop_front()) {
    const QualType given = parameter->getType();
    if (given->isAlignValT())
      passed.push_back(b_.integer(type_of(given), context_.getTypeAlignInChars(type).getQuantity()));
    else
      passed.push_back(given->isIntegerType() ? convert(bytes, given) : b_.zero(ir::kPointer));
  }
  if (deallocator.isDestroyingOperatorDelete())
    refuse("cannot differentiate a destroying 'operator delete'");
  else
    call_function(deallocator, passed);
}

ir::Value* Lowering::new_expression(const CXXNewExpr& expression) {
  const FunctionDecl& allocator = *expression.getOperatorNew();
  const QualType type = expression.getAllocatedType();
  const bool is_placement = allocator.isReservedGlobalPlacementOperator();
  Value* count = nullptr;
  Value* bytes = b_.index(size(type));
  std::int64_t cookie = 0;
  if (const auto length = expression.getArraySize()) {
    count = b_.widen(scalar(*length));
    if (!is_placement) cookie = cookie_size(context_, type, expression.doesUsualArrayDeleteWantSize());
    Value* most = b_.integer(ir::Scalar::U64, (INT64_MAX - cookie) / std::max<std::int64_t>(size(type), 1));
    b_.when(b_.compare(ir::Kind::Lt, most, b_.cast(count, ir::Scalar::U64)),
            [&] { raise("::std::bad_array_new_length"); });
    bytes = b_.add(b_.mul(count, bytes), b_.index(cookie));
  }

  const Signature signature = Signature::of(allocator);
  ir::Values passed{convert(bytes, signature.parameters.front())};
  if (expression.passAlignment())
    passed.push_back(b_.integer(type_of(signature.parameters[1]), context_.getTypeAlignInChars(type).getQuantity()));
  if (allocator.isVariadic()) return refuse(expression);
  passed.append(arguments(llvm::to_vector(expression.placement_arguments()),
                          llvm::ArrayRef(signature.parameters).drop_front(passed.size()), false));
  Value* memory = call_function(allocator, passed);

  const auto build = [&] {
    const FunctionDecl* deallocator = expression.getOperatorDelete();
    const bool owns = deallocator != nullptr && expression.getNumPlacementArgs() == 0;
    Value* token = owns ? flow_.on_unwind([&] { deallocate(*deallocator, memory, bytes, type); }) : nullptr;
    Value* object = b_.offset(memory, cookie);
    if (cookie != 0) b_.store(b_.offset(object, -std::int64_t{ir::kIndex.size()}), count, {.punned = true});
    if (count != nullptr)
      initialise_new_array(object, count, expression);
    else if (expression.hasInitializer())
      initialise(object, type, expression.getInitializer());
    flow_.dismiss(token);
    return ir::Values{object};
  };
  if (!expression.shouldNullCheckAllocation()) return build().front();
  return b_.branch(b_.cast(memory, ir::kBool), build, [&] { return ir::Values{memory}; }).front();
}

void Lowering::initialise_new_array(Value* first, Value* count, const CXXNewExpr& expression) {
  const QualType element = expression.getAllocatedType();
  const Expr* rest = expression.getInitializer();
  std::int64_t given = 0;
  if (const auto* list = dyn_cast_if_present<InitListExpr>(rest)) {
    if (list->isStringLiteralInit()) return (void)refuse(expression);
    for (const Expr* value : list->inits()) initialise(b_.offset(first, given++ * size(element)), element, value);
    rest = list->getArrayFiller();
  }
  if (rest == nullptr) return;
  if (!isa<CXXConstructExpr, ImplicitValueInitExpr, InitListExpr>(rest)) return (void)refuse(expression);
  initialise_elements(first, element, b_.index(given), count, rest);
}

void Lowering::delete_expression(const CXXDeleteExpr& expression) {
  const QualType type = expression.getDestroyedType();
  Value* object = scalar(expression.getArgument());
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (type->isIncompleteType()) return (void)refuse(expression);
  if (record != nullptr && !expression.isArrayForm() && !record->isEffectivelyFinal()) {
    const CXXDestructorDecl& destructor = *importer_.sema().LookupDestructor(record->getDefinition());
    if (destructor.isVirtual())
      return expression.isGlobalDelete() ? (void)refuse(expression) : delete_virtually(destructor, object);
  }
  const auto release = [&] {
    const std::int64_t cookie =
        expression.isArrayForm() ? cookie_size(context_, type, expression.doesUsualArrayDeleteWantSize()) : 0;
    Value* bytes = b_.index(size(type));
    if (cookie != 0) {
      Value* count = b_.load(ir::kIndex, b_.offset(object, -std::int64_t{ir::kIndex.size()}), {.punned = true});
      destroy_elements(object, type, count);
      bytes = b_.add(b_.mul(count, bytes), b_.index(cookie));
    } else {
      destroy(object, type);
    }
    deallocate(*expression.getOperatorDelete(), b_.offset(object, -cookie), bytes, type);
  };
  const bool accepts_null = type.isDestructedType() == QualType::DK_none &&
                            expression.getOperatorDelete()->isReplaceableGlobalAllocationFunction();
  b_.when(accepts_null ? b_.boolean(true) : b_.cast(object, ir::kBool), release);
}

}  // namespace ebb::frontend
