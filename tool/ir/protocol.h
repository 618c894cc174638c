// The calls to the runtime that one part of the tool makes and another must recognise.
#pragma once

#include "ir/ir.h"

namespace ebb::ir {

/// Opens the body of a checkpointed Loop in a forward sweep. Its operand is the loop's Steps.
inline constexpr llvm::StringLiteral kChunkBegin = "Steps::at($0).begin()";
/// Gives the upper bound of a team For, from the threads that are asked for.
inline constexpr llvm::StringLiteral kTeamSize = "Team::size($0)";

inline bool calls_runtime(const Op& op, llvm::StringRef text) {
  return op.is(Kind::Call) && op.attributes.callee->name == text;
}

inline std::string spelling(Kept kept) {
  return std::string("Kept::") + (kept == Kept::Alive ? "Alive" : kept == Kept::State ? "State" : "Compared");
}

}  // namespace ebb::ir
