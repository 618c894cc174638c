// Cuts the work of a team at its barriers, into phases that are each a team For with no barrier in it.
#pragma once

#include "ir/builder.h"

namespace ebb::transform {

/// `work` is what each thread does. Its first argument is the thread's share, and the others are given.
///
/// What is the same in all threads is done once, between the phases, and so are the branches and loops that have
/// barriers in them. What a thread keeps from one phase to another gets an element of an array.
void build_phases(ir::Builder& builder, const ir::Block& work, ir::Value* shares, llvm::ArrayRef<ir::Value*> arguments);

inline bool is_barrier(const ir::Op& op) { return op.calls(ir::Intrinsic::Barrier); }

/// Whether other threads may write shared memory while one is at this call.
inline bool synchronises(const ir::Op& op) {
  return is_barrier(op) || op.calls(ir::Intrinsic::BeginCritical) || op.calls(ir::Intrinsic::EndCritical);
}

}  // namespace ebb::transform
