#include "transform/transpose/tape.h"

namespace ebb::transform {

using namespace ir;

Record::Record(llvm::ArrayRef<Residual> residuals, bool columns) : columns_(columns) {
  for (const auto [i, residual] : llvm::enumerate(residuals))
    fields_.push_back({residual.key,
                       residual.value->type,
                       residual.value->name,
                       static_cast<unsigned>(i),
                       0,
                       {.size = residual.value->order + 1, .tape = true}});
  // Largest first, so that each is aligned.
  llvm::sort(fields_, [](const Field& a, const Field& b) {
    return std::pair(b.type.size(), a.position) < std::pair(a.type.size(), b.position);
  });
  for (Field& field : fields_) field.offset = std::exchange(size_, size_ + field.type.size());
  if (!columns && !empty()) size_ = static_cast<std::int64_t>(llvm::alignTo(size_, fields_.front().type.size()));
}

Value* Record::allocate(Builder& builder, Value* count) const {
  Value* tape = builder
                    .append(Kind::TapeAllocate, {kPointer}, {builder.mul(count, builder.index(size_))},
                            {.alignment = fields_.front().type.size()})
                    ->result();
  tape->name = "tape";
  return tape;
}

Value* Record::address(Builder& builder, const Place& place, const Field& field) const {
  if (!columns_) return builder.offset(builder.offset(place.base, place.index, size_), field.offset);
  return builder.offset(builder.offset(place.base, place.count, field.offset), place.index, field.type.size());
}

void Record::write(Builder& builder, const Place& place, llvm::ArrayRef<Residual> residuals) const {
  for (const Field& field : fields_)
    builder.store(address(builder, place, field), residuals[field.position].value, field.access);
}

Residuals Record::read(Builder& builder, const Place& place) const {
  Residuals residuals;
  for (const Field& field : fields_) {
    residuals.push_back({field.key, builder.load(field.type, address(builder, place, field), field.access)});
    residuals.back().value->name = field.name;
  }
  return residuals;
}

Value* Record::save(Builder& builder, llvm::ArrayRef<Residual> residuals) const {
  if (empty()) return builder.zero(kPointer);
  Value* record = allocate(builder, builder.index(1));
  write(builder, {record, builder.index(0), builder.index(1)}, residuals);
  return record;
}

Residuals Record::restore(Builder& builder, Value* record) const {
  return read(builder, {record, builder.index(0), builder.index(1)});
}

}  // namespace ebb::transform
