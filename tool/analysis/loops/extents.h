// Bounds on the bytes that a loop nest touches, which can be computed before it starts.
#pragma once

#include "ir/builder.h"
#include "ir/polynomial.h"

namespace ebb::analysis {

/// Whether the value may differ within one run of the operation.
bool varies_within(const ir::Value* value, const ir::Op& nest);

/// Of some accesses through one root. It may include bytes that are never touched.
class Extent {
 public:
  /// The nest is a loop, or one access by itself.
  explicit Extent(const ir::Op& nest) : nest_(&nest) {}

  /// Takes in a Load, a Store, a Fill, or one end of a Copy. If that gives false, the extent means nothing.
  bool add(const ir::Op& access, unsigned operand = 0);

  /// In bytes from the root. They are right only where `holds`.
  struct Bounds {
    ir::Value* begin;
    ir::Value* end;
    ir::Value* holds;
  };
  /// `map` gives the copies of values from before the nest.
  Bounds build(ir::Builder& builder, llvm::function_ref<ir::Value*(ir::Value*)> map) const;

 private:
  using Candidates = llvm::SmallVector<ir::Polynomial, 2>;

  /// Adds candidates, of which the greatest is an upper bound on the sum, or else the least is a lower one.
  bool bound(const ir::Polynomial& sum, bool is_upper, Candidates& found);
  /// Likewise, by one step, for a factor. Empty if nothing is known of it.
  Candidates ends_of(ir::Value* factor, bool is_upper);
  bool assume_not_negative(const ir::Polynomial& sum) { return bound(sum, /*is_upper=*/false, assumed_); }

  const ir::Op* nest_;
  Candidates begins_;
  Candidates ends_;
  Candidates assumed_;  ///< None of them may be negative.
  unsigned steps_ = 0;
};

}  // namespace ebb::analysis
