// The calls by which a derivative makes sure, before an access to memory, that the caller's arguments are as it
// assumes.
//
// One call checks a strided set of accesses, so a loop nest needs only one. A check that fails throws, but the program
// cannot catch that, and the shadows are then unspecified. So passes may move a check ahead, and need not keep other
// work behind it: it does not count as an operation that may throw, except that cleanups must cover it.
#pragma once

#include "ir/ir.h"

namespace ebb::ir {

/// The positions of a check's operands. Those that follow are particular to its kind.
enum CheckOperand : std::uint8_t {
  kCheckedRoot,       ///< A pointer.
  kCheckedOffset,     ///< From there to the first access, in bytes.
  kCheckedCondition,  ///< Whether there is any access.
  kCheckedBytes,      ///< Of each.
  kCheckedStrides,    ///< A count and a stride for each of kMostStrides loops.
};

inline constexpr unsigned kMostStrides = 2;
inline constexpr unsigned kCheckContext = kCheckedStrides + 2 * kMostStrides;

inline bool is_check(const Op& op) { return op.is(Kind::Call) && op.attributes.callee->intrinsic.has(kIsCheck); }

/// Which check the operation is, or None.
inline Intrinsic check_of(const Op& op) { return is_check(op) ? op.attributes.callee->intrinsic.id : Intrinsic::None; }

}  // namespace ebb::ir
