// What a comparison controls: the choices that follow from it, up to the point where its two outcomes have met again.
#pragma once

#include "analysis/loops/sums.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::analysis {

/// The uses of a function's values, and the order of its operations.
class Outline {
 public:
  explicit Outline(const ir::Block& body);

  const Uses& uses() const { return uses_; }
  llvm::ArrayRef<Uses::Use> uses_of(const ir::Value* value) const { return uses_.of(value); }
  /// In the text, where an operation comes before those that are nested in it.
  bool precedes(const ir::Op& a, const ir::Op& b) const { return numbers_.lookup(&a) < numbers_.lookup(&b); }
  /// The operations of its block that start with this one.
  llvm::ArrayRef<ir::Op*> from(const ir::Op& op) const;

 private:
  Uses uses_;
  llvm::DenseMap<const ir::Op*, unsigned> numbers_;
};

/// The operation of the block that is, or holds, this one. Null if there is none.
const ir::Op* holder_in(const ir::Block& block, const ir::Op& op);

struct Control {
  /// Empty if nothing depends on the comparison, if it leaves the function, or if it reaches too far to follow.
  static std::optional<Control> of(const ir::Value* outcome, const Outline& outline);

  const ir::Value* outcome = nullptr;
  const ir::Op* comparison = nullptr;  ///< Gives the outcome. It may be a loop, which has made one for each element.
  /// The outcome is first needed by this operation; or, if that is the comparison, just after it.
  const ir::Op* first = nullptr;
  /// The outcomes have met after this one, which is in the same block or in one round it.
  const ir::Op* last = nullptr;
  /// The pure operations before `first` that combine the outcome with others, or make a sign of it, in order.
  llvm::SmallVector<const ir::Op*, 2> conditions = {};
  llvm::SmallSetVector<const ir::Op*, 4> choices = {};  ///< Each an If or a Select.
  llvm::SmallSetVector<const ir::Op*, 2> exits = {};    ///< The loops that it may end.
  bool is_carried = false;                              ///< A later iteration of a loop reads it.
  bool is_remembered = false;                           ///< A loop that it does not end carries it on.
  ir::Values results = {};                              ///< What is computed up to `last`, and used after it.

  ir::Values factors = {};  ///< What take_in_products() has found the outcome to be multiplied by.

  /// Moves `last` on past the products of a sign or a mask that the outcome gives, as in `(x != 0) * x`.
  void take_in_products(const Outline& outline);
  /// Moves `last` on past the uses of the integers and pointers that it chooses, such as a length or a new array, so
  /// that what is computed from them can be compared. Gives the operations that it has taken in.
  llvm::ArrayRef<ir::Op*> extend(const Outline& outline);
  /// Visits the operations from `first` to `last`, but not those nested in them. A loop that the outcome leaves counts
  /// whole.
  void for_each_op(const Outline& outline, llvm::function_ref<void(const ir::Op&)> visit) const;
  /// What a condition is where the comparison has that outcome, or else may be if it can be neither alone.
  std::optional<bool> leaning(const ir::Value* condition, bool holds) const;
  /// The arms, numbered from 0, that a choice may take where the comparison has that outcome.
  llvm::SmallVector<unsigned, 2> arms(const ir::Op& choice, bool holds) const;

 private:
  void move_to_products(const Outline& outline);
  void find_results(const Outline& outline);
};

/// Whether the test holds of the value, or of one near it that it is computed from. Memory is not followed.
bool depends(const ir::Value* value, llvm::function_ref<bool(const ir::Value*)> test);

bool is_same_address(ir::Value* a, ir::Value* b);
bool is_loaded_from(const ir::Value* value, ir::Value* address);
/// Whether they are one value, or are loaded from one address.
bool is_same(const ir::Value* a, const ir::Value* b);

inline bool is_comparison(const ir::Op& op) {
  return llvm::is_contained({ir::Kind::Lt, ir::Kind::Le, ir::Kind::Eq, ir::Kind::Ne}, op.kind);
}

/// What is known of the function that a Call calls, or whose rule a Custom is. Nothing for any other, or for null.
ir::Mathematics applied_by(const ir::Op* op);

/// The operands, less the value of a Custom.
inline llvm::ArrayRef<ir::Value*> inputs_of(const ir::Op& op) {
  return llvm::ArrayRef(op.operands).drop_front(op.is(ir::Kind::Custom) ? 1 : 0);
}

/// Whether a Loop also tests an integer or a pointer, so that it does not rely on floating values to end.
bool has_counter(const ir::Op& loop);

/// What an If or a Select gives for one of its results, in one of its arms.
ir::Value* alternative(const ir::Op& choice, unsigned arm, unsigned result);

}  // namespace ebb::analysis
