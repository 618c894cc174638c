// Additions to neighbouring elements, in a loop that runs in lanes, which are better made together.
#pragma once

#include "analysis/vectors/vector_plan.h"

namespace ebb::analysis {

/// As in the adjoint of a stencil. Done one by one they would each wait for the last one's store, so their terms are
/// shifted into line and added to memory once.
struct Stencil {
  ir::Value* root;
  ir::Polynomial start;  ///< The bytes to its lowest element, at index zero.
  ir::Type type;
  std::vector<std::pair<const ir::Op*, std::int64_t>> terms;  ///< Each Accumulate, and how far along it is.
  std::int64_t reach = 0;
};

std::vector<Stencil> find_stencils(const VectorPlan& plan);

/// Additions to every field of an array of records, which fill whole vectors between them.
struct Interleaving {
  std::map<std::int64_t, const ir::Op*> by_offset;  ///< From the address of the one that was asked about.
  const ir::Op* last = nullptr;
};

std::optional<Interleaving> find_interleaving(const VectorPlan& plan, const ir::Op& accumulate);

}  // namespace ebb::analysis
