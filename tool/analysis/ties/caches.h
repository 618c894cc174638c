// Tables whose keys are varied: the program searches for a key, and on a miss computes a value from it and enters both.
#pragma once

#include "analysis/derivative/activity.h"
#include "analysis/memory/mod_ref.h"
#include "analysis/ties/control.h"

namespace ebb::analysis {

/// An If that tells a hit from a miss.
struct Lookup {
  const ir::Value* key;
  Objects table;
  unsigned miss;  ///< The arm that makes the entry.
};

struct Caches {
  llvm::DenseMap<const ir::Op*, Lookup> lookups{0};
  llvm::DenseMap<const ir::Op*, const ir::Value*> entries{0};  ///< The keys, by the stores that enter them.
};

Caches find_caches(const ir::Function& function, const Activity& activity, const ModRef& mod_ref);

}  // namespace ebb::analysis
