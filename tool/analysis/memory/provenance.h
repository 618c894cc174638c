// The pointers of one function, grouped by where they come from. Two are in one provenance if one may be the other, or
// an offset from it, by way of choices, branches, loops and variables.
#pragma once

#include "ir/effects.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace ebb::analysis {

struct Provenance {
  /// Its members that are not passed on from others: objects, parameters, loaded pointers and the results of calls.
  ir::Values origins;
  bool has_null = false;
  bool is_chosen = false;   ///< Between, by a Select or a branch.
  bool is_carried = false;  ///< By a loop.
  bool is_stored = false;   ///< In a variable, and loaded from there.
  /// A member is stored elsewhere, returned or handed to a call, and so may come back as a stranger.
  bool leaks = false;
  bool is_own = true;    ///< Every origin is an object that the function makes.
  bool is_given = true;  ///< Every origin is a parameter.
};

class Provenances {
 public:
  explicit Provenances(const ir::Block& body);

  const Provenance& of(ir::Value* pointer) const;

 private:
  llvm::EquivalenceClasses<const void*> classes_;
  llvm::DenseMap<const void*, Provenance> provenances_;  ///< By leader.
};

/// Whether the pointer is the start of an object that the function itself makes.
bool is_own_object(const ir::Value* root);

/// Whether the operation does more with a pointer operand than read, write, compare or free what it points to.
bool keeps_address(const ir::Op& op, unsigned operand);

/// Whether it is a call that only reads through its operands, and cannot give one back.
bool only_borrows(const ir::Op& op);

}  // namespace ebb::analysis
