#include "analysis/analyses.h"

namespace ebb::analysis {

const PointsTo& Analyses::points_to() {
  if (points_to_) return *points_to_;
  for (const ir::Function* function : module_.functions()) bodies_.emplace_back(function, function->definition);
  return points_to_.emplace(module_);
}

void Analyses::invalidate() {
  if (llvm::all_of(bodies_, [](const auto& known) { return known.first->definition == known.second; })) return;
  homes_.reset();
  activity_.reset();
  mod_ref_.reset();
  points_to_.reset();
  bodies_.clear();
}

}  // namespace ebb::analysis
