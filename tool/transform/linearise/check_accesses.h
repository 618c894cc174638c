// The part of linearisation that checks the caller's word: that a pointer has as many shadows as the function uses, and
// that the function reaches no shadow, and no active argument, by another name.
#pragma once

#include "ir/access_check.h"
#include "ir/cloner.h"
#include "transform/linearise/linearise.h"

namespace ebb::transform {

/// Whether the pointer may be into a counted argument, and has its shadow beside it. Its bounds then go with it too.
bool has_bounds(const ir::Value* pointer, const ir::Module& module, const Facts& facts);

class AccessChecker {
 public:
  /// The first address of an argument, and its bytes.
  using Bounds = std::array<ir::Value*, 2>;

  AccessChecker(ir::Builder& builder, const ir::Module& module, const Facts& facts, const ir::Cloner& primal)
      : b_(builder), module_(module), facts_(facts), primal_(primal) {}

  /// Comes before the copy of any operation.
  void check(const ir::Op& op);

  /// Those of the function's own objects are all of memory.
  Bounds bounds(const ir::Value* pointer);
  void set_bounds(const ir::Value* pointer, Bounds bounds) { bounds_[pointer] = bounds; }

 private:
  ir::Intrinsic extent_check(const ir::Op& op, unsigned operand) const;
  ir::Intrinsic overlap_check(const ir::Op& op, unsigned operand) const;
  std::int64_t number_of(const ir::Value* root);
  void emit(ir::Intrinsic kind, const ir::Op& op, unsigned operand);

  ir::Builder& b_;
  const ir::Module& module_;
  const Facts& facts_;
  const ir::Cloner& primal_;
  llvm::DenseMap<const ir::Value*, Bounds> bounds_;
  llvm::DenseMap<const ir::Value*, unsigned> numbers_;  ///< Of the roots that are checked for overlaps.
  std::optional<bool> is_straight_;
};

}  // namespace ebb::transform
