#pragma once

#include "ir/builder.h"

namespace ebb::ir {

/// A simpler value that equals the pure operation's result; or null, after putting its operands in canonical form.
/// Primal floating arithmetic keeps its exact result. Linear values may lose the sign of a zero.
Value* fold(Builder& builder, Op& op);

/// The result of an operation whose operands are all constants, or null where it is undefined or not computed.
Value* evaluate(Builder& builder, const Op& op);

}  // namespace ebb::ir
