// How saved values get from a forward block to its reverse. There is no stack: each record is reached through a
// pointer that is itself a saved value of the enclosing block, so a reverse sweep only reads, and can run again.
#pragma once

#include "ir/builder.h"

namespace ebb::transform {

/// A saved value. Its key is the value in the linearised function, or the operation whose record it points to.
struct Residual {
  const void* key;
  ir::Value* value;
  ir::Value* original = nullptr;  ///< The key, if that is a value.
};

using Residuals = llvm::SmallVector<Residual, 4>;

/// The layout of one block's residuals in memory.
class Record {
 public:
  Record() = default;
  /// In `columns`, the records of a loop are laid out an array to a field, which is what a vectoriser wants.
  explicit Record(llvm::ArrayRef<Residual> residuals, bool columns = false);

  bool empty() const { return fields_.empty(); }
  std::int64_t size() const { return size_; }

  /// Where one of `count` records is.
  struct Place {
    ir::Value* base;
    ir::Value* index;
    ir::Value* count;
  };

  ir::Value* allocate(ir::Builder& builder, ir::Value* count) const;
  void write(ir::Builder& builder, const Place& place, llvm::ArrayRef<Residual> residuals) const;
  Residuals read(ir::Builder& builder, const Place& place) const;

  /// For a record on its own. Null if it is empty.
  ir::Value* save(ir::Builder& builder, llvm::ArrayRef<Residual> residuals) const;
  Residuals restore(ir::Builder& builder, ir::Value* record) const;

 private:
  struct Field {
    const void* key;
    ir::Type type;
    llvm::StringRef name;
    unsigned position;  ///< Among the residuals.
    std::int64_t offset;
    ir::Attributes access;  ///< Its size is a number that pairs the field's loads with its stores.
  };

  ir::Value* address(ir::Builder& builder, const Place& place, const Field& field) const;

  llvm::SmallVector<Field, 4> fields_;
  std::int64_t size_ = 0;
  bool columns_ = false;
};

}  // namespace ebb::transform
