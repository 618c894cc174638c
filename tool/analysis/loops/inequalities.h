// Proofs about subscripts, from the bounds of the loops and the conditions of the branches round them.
#pragma once

#include "ir/polynomial.h"

namespace ebb::analysis {

/// Polynomials that are known not to be negative. Nothing is taken to overflow 64 bits.
class Inequalities {
 public:
  using Rename = llvm::function_ref<ir::Polynomial(const ir::Polynomial&)>;

  void assume(const ir::Polynomial& not_negative);
  /// Assumes what holds wherever the operation runs.
  void assume_reached(const ir::Op& op, Rename rename = nullptr);
  /// Whether the polynomial is sure not to be negative. The search is bounded, so it may miss a proof.
  bool imply(const ir::Polynomial& not_negative) const;

 private:
  bool prove(const ir::Polynomial& goal, std::uint64_t used, int& steps) const;

  llvm::SmallVector<ir::Polynomial, 8> facts_;
};

}  // namespace ebb::analysis
