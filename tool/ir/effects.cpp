#include "ir/effects.h"

namespace ebb::ir {

Writes writes_of(const Op& op) {
  if (written_address(op) != nullptr || is_bilinear(op)) return Writes::Address;
  if (op.is(Kind::Recorded)) return Writes::Shadows;
  if (!op.is(Kind::Call) || op.is_pure() || op.attributes.only_reads) return Writes::Nothing;
  const Function& callee = *op.attributes.callee;
  if (callee.has_body() || !callee.native) return Writes::Anything;
  switch (origin_of(callee)) {
    case Origin::Runtime: return Writes::Shadows;
    case Origin::Summarised: return Writes::Handed;
    default: return Writes::Anything;
  }
}

Value* written_address(const Op& op) {
  const bool writes =
      op.is(Kind::Store) || op.is(Kind::Accumulate) || op.is(Kind::Copy) || op.is(Kind::Fill) || op.is(Kind::Free);
  return writes ? op.operands.front() : nullptr;
}

Origin origin_of(const Function& callee) {
  return callee.refusal() != nullptr ? Origin::Unseen : callee.native->origin;
}

bool is_opaque_call(const Op& op) {
  return op.is(Kind::Call) && !op.attributes.callee->has_body() && origin_of(*op.attributes.callee) != Origin::Runtime;
}

}  // namespace ebb::ir
