// What one operation may do to memory, in terms of its own operands. Every analysis of effects starts from here:
// analysis/memory/alias.h within a function, and analysis/memory/mod_ref.h over a whole module.
#pragma once

#include "ir/ir.h"

namespace ebb::ir {

/// The memory that an operation may write, leaving aside the blocks in it.
enum class Writes : std::uint8_t {
  Nothing,
  Address,   ///< The bytes at its first operand.
  Shadows,   ///< Adjoints and the runtime's own records, but none of the program's memory.
  Handed,    ///< What its operands lead to.
  Anything,  ///< That, and all that has escaped.
};

Writes writes_of(const Op& op);

/// The address that a Store, Accumulate, Copy, Fill or Free writes. Null for any other operation.
Value* written_address(const Op& op);

/// A Load, Store or Accumulate.
inline bool is_scalar_access(const Op& op) {
  return op.is(Kind::Load) || op.is(Kind::Store) || op.is(Kind::Accumulate);
}

/// The type that a scalar access moves.
inline Type accessed_type(const Op& op) { return op.is(Kind::Load) ? op.result()->type : op.operands[1]->type; }

/// Whether it is a call that has effects, other than on the way to throwing.
inline bool has_effects(const Op& op) { return op.is(Kind::Call) && !op.is_pure() && !op.parent->diverges(); }

/// How to treat a bodiless callee. One whose body was refused may do anything that unseen code may.
Origin origin_of(const Function& callee);

/// Whether the operation calls a function that has no body here and may touch the program's memory.
bool is_opaque_call(const Op& op);

/// Whether it is such a call, whose derivative the runtime takes.
inline bool is_tracked_call(const Op& op) { return is_opaque_call(op) && op.attributes.callee->tracked() != nullptr; }

/// What the operation does for the sweep of a nested derivative.
inline InnerCall inner_call(const Op& op) {
  const Function* callee = op.is(Kind::Address) ? nullptr : op.attributes.callee;
  return callee != nullptr && callee->native ? callee->native->inner : InnerCall::None;
}

/// What is known of the mathematical function that the operation calls. Nothing, for any other operation.
inline Mathematics mathematics_of(const Op& op) {
  return op.is(Kind::Call) && op.is_pure() ? op.attributes.callee->native->mathematics : Mathematics();
}

}  // namespace ebb::ir
