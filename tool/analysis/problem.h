#pragma once

#include <string>

#include "ir/ir.h"

namespace ebb::analysis {

/// An active operation that cannot be differentiated.
struct Problem {
  llvm::SmallVector<const ir::Site*, 4> sites;  ///< The operation, then each call on the way back to the request.
  std::string reason;                           ///< With the cure.
  std::uint64_t declaration = 0;                ///< Where a mark would cure it.

  /// Adds a site and the inlined calls that led to it.
  void add(const ir::Site* site) {
    for (; site != nullptr; site = site->caller) sites.push_back(site);
  }
};

}  // namespace ebb::analysis
