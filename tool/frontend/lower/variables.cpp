// Variables and members: where they are, and how they are read and written.
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

// Compilers build a variable that is always returned in the caller's memory, and a class with a copy constructor can
// tell.
bool Lowering::is_the_result(const VarDecl& variable) const {
  return variable.isNRVOVariable() && variable.getDeclContext() == &definition_ && variable.getType()->isRecordType() &&
         !variable.getType().isTriviallyCopyableType(context_);
}

ir::Value* Lowering::storage_of(const VarDecl& variable) {
  Value*& storage = variables_[&variable];
  if (is_the_result(variable)) return storage = result_;
  if (storage == nullptr || !b_.in_scope(storage)) {
    const auto alignment =
        variable.getType()->isReferenceType() ? ir::kPointer.size() : context_.getDeclAlign(&variable).getQuantity();
    storage = flow_.block().allocate(size(variable.getType()), static_cast<unsigned>(alignment));
    if (variable.getIdentifier() != nullptr) storage->name = variable.getName();
  }
  return storage;
}

void Lowering::declare(const VarDecl& variable) {
  const Position position(*this, variable.getLocation());
  const QualType type = variable.getType();
  if (variable.isStaticLocal()) return declare_static(variable);
  if (!variable.hasLocalStorage()) return;
  if (variable.hasAttr<CleanupAttr>())
    refuse(
        "cannot differentiate a function that has a variable with the attribute 'cleanup'; call that function itself");
  evaluate_lengths(type);
  if (type->isVariableArrayType()) return declare_variable_length(variable);

  Value* storage = storage_of(variable);
  if (variable.hasInit()) {
    const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
    initialise(storage, type, variable.getInit());
  }
  if (is_the_result(variable)) {
    Value* returned = is_returned_[&variable] = flow_.block().allocate(1, 1);
    b_.store(returned, b_.boolean(false));
    flow_.block().add_cleanup(
        [=, this] { b_.when(b_.logical_not(b_.load(ir::kBool, returned)), [&] { destroy(storage, type); }); });
    return;
  }
  destroy_at_exit(flow_.block(), storage, type);
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl* binding : decomposition->flat_bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) declare(*holder);
}

Lowering::Place Lowering::variable(const DeclRefExpr& reference) {
  const ValueDecl* declaration = reference.getDecl();
  const QualType type = reference.getType();
  if (const FieldDecl* capture = captures_.lookup(declaration))
    return {field(variables_[nullptr], *capture).address, type};
  if (const auto* binding = dyn_cast<BindingDecl>(declaration)) return place(binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) return {function_address(*function), type};
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable == nullptr) return {refuse(reference), type};
  if (Value* storage = variables_.lookup(variable))
    return {variable->getType()->isReferenceType() ? b_.load(ir::kPointer, storage) : storage, type};
  return global(*variable, type);
}

Lowering::Place Lowering::member(const MemberExpr& expression) {
  const ValueDecl* declaration = expression.getMemberDecl();
  const auto* data = dyn_cast<FieldDecl>(declaration);
  if (data == nullptr) {
    discard(expression.getBase());
    const auto* shared = dyn_cast<VarDecl>(declaration);
    if (const auto* method = dyn_cast<CXXMethodDecl>(declaration); method != nullptr && method->isStatic())
      return {function_address(*method), expression.getType()};
    return shared != nullptr ? global(*shared, expression.getType()) : Place{refuse(expression), expression.getType()};
  }
  const Place object = expression.isArrow() ? Place{scalar(expression.getBase()), {}} : place(expression.getBase());
  Place found = field(object.address, *data);
  found.type = expression.getType();
  if (!data->getType()->isReferenceType()) {
    found.punned |= object.punned;
    found.untyped |= object.untyped;
  }
  if (has_mark(data, Mark::NoDerivative)) found.address = b_.make(ir::Kind::Detach, ir::kPointer, {found.address});
  return found;
}

// Of a reference member, the object that it is bound to.
Lowering::Place Lowering::field(Value* object, const FieldDecl& field) {
  importer_.speller().require_layout(*field.getParent());
  if (field.isBitField()) return {object, field.getType(), &field};
  Value* address = b_.offset(object, offset_of(context_, &field));
  if (address != object && address->name.empty() && !address->is_constant() && field.getIdentifier() != nullptr)
    address->name = field.getName();
  if (field.getType()->isReferenceType())
    return {b_.load(ir::kPointer, address), field.getType().getNonReferenceType()};
  const RecordDecl& record = *field.getParent();
  const auto leaves = record.isUnion() ? leaves_of(context_, context_.getCanonicalTagType(&record)) : std::nullopt;
  const bool is_untyped = (leaves && llvm::any_of(*leaves, std::mem_fn(&Leaf::is_overlaid))) ||
                          record.hasAttr<PackedAttr>() || record.hasAttr<MaxFieldAlignmentAttr>();
  const bool is_start =
      is_in_library(&field) && field.getType()->isPointerType() && has_trait(field, Trait::StartOfArray);
  return {.address = address,
          .type = field.getType(),
          .punned = record.isUnion() && !leaves,
          .start = is_start,
          .frozen = has_mark(&field, Mark::NoDerivative),
          .untyped = is_untyped};
}

ir::Attributes Lowering::access(const Place& place) const {
  const bool may_alias = place.punned || place.untyped || importer_.options().relaxed_aliasing;
  return {.punned = may_alias || is_punned(place.type),
          .raw_bits = place.punned && place.type->isIntegralOrEnumerationType(),
          // Any call may change errno.
          .is_volatile = place.type.isVolatileQualified() ||
                         (follows_environment_ && place.address->defined_by(ir::Kind::Call) != nullptr &&
                          place.type->isSpecificBuiltinType(BuiltinType::Int)),
          .start = place.start};
}

// The aligned unit of the bit-field's own type that holds it.
Lowering::Place Lowering::bit_field_unit(const Place& place, unsigned& shift) {
  const FieldDecl& field = *place.bit_field;
  const QualType unit = context_.getIntTypeForBitwidth(context_.getTypeSize(field.getType()), 0);
  const std::uint64_t width = context_.getTypeSize(unit);
  const std::uint64_t first = context_.getFieldOffset(&field);
  shift = first % width;
  if (shift + compatible::bits_of(field) > width || width > 64)
    refuse("cannot differentiate a function that uses a packed bit-field");
  return {b_.offset(place.address, static_cast<std::int64_t>((first - shift) / 8)), unit};
}

ir::Value* Lowering::read(const Place& place) {
  const ir::Type type = type_of(place.type);
  if (place.bit_field == nullptr) {
    ir::Attributes attributes = access(place);
    // A reference does not show that it was bound to a byte of something else.
    attributes.raw_bits |= is_byte(place.type) && place.address->defined_by(ir::Kind::Offset) == nullptr &&
                           importer_.linker().views_bytes();
    return b_.load(type, place.address, attributes);
  }
  unsigned shift = 0;
  const Place unit = bit_field_unit(place, shift);
  const unsigned width = std::min(compatible::bits_of(*place.bit_field), 64U - shift);
  Value* bits = b_.cast(b_.load(type_of(unit.type), unit.address, {.punned = true}), ir::Scalar::U64);
  bits = b_.binary(ir::Kind::Shl, bits, b_.integer(ir::kInt, 64 - shift - width));
  if (type.is_signed()) bits = b_.cast(bits, ir::kIndex);
  return b_.cast(b_.binary(ir::Kind::Shr, bits, b_.integer(ir::kInt, 64 - width)), type);
}

void Lowering::write(const Place& place, Value* value) {
  // It will be read as a constant, so the object's other fields need not be thought to depend on it.
  if (place.frozen && value->type.is_floating()) value = b_.make(ir::Kind::Detach, value->type, {value});
  if (place.bit_field == nullptr) return b_.store(place.address, value, access(place));
  unsigned shift = 0;
  const Place unit = bit_field_unit(place, shift);
  const ir::Type wide = ir::Scalar::U64;
  const auto mask = static_cast<std::int64_t>(
      llvm::maskTrailingOnes<std::uint64_t>(std::min(compatible::bits_of(*place.bit_field), 64U)) << shift);
  Value* old = b_.cast(b_.load(type_of(unit.type), unit.address, {.punned = true}), wide);
  Value* moved = b_.binary(ir::Kind::Shl, b_.cast(value, wide), b_.integer(ir::kInt, shift));
  Value* merged = b_.binary(ir::Kind::Or, b_.binary(ir::Kind::And, old, b_.integer(wide, ~mask)),
                            b_.binary(ir::Kind::And, moved, b_.integer(wide, mask)));
  b_.store(unit.address, b_.cast(merged, type_of(unit.type)), {.punned = true});
}

}  // namespace ebb::frontend
