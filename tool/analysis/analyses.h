// The analyses of one module. Each is computed when it is first asked for, and kept until a body changes.
#pragma once

#include "analysis/derivative/homes.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

class Analyses {
 public:
  /// `optimise` is as for Homes.
  Analyses(ir::Module& module, bool optimise) : module_(module), optimise_(optimise) {}

  const PointsTo& points_to();
  const ModRef& mod_ref() { return mod_ref_ ? *mod_ref_ : mod_ref_.emplace(module_, points_to()); }
  const Activity& activity() { return activity_ ? *activity_ : activity_.emplace(module_, points_to()); }
  const Homes& homes() { return homes_ ? *homes_ : homes_.emplace(module_, points_to(), activity(), optimise_); }

  /// Drops them if any function has a new body. Until then they are of the old ones, which they keep alive.
  void invalidate();

 private:
  ir::Module& module_;
  bool optimise_;
  std::vector<std::pair<const ir::Function*, std::shared_ptr<const ir::Body>>> bodies_;
  std::optional<PointsTo> points_to_;
  std::optional<ModRef> mod_ref_;
  std::optional<Activity> activity_;
  std::optional<Homes> homes_;
};

}  // namespace ebb::analysis
