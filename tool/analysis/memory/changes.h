// What a function changes, of all that its caller can see.
#pragma once

#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

/// For each parameter of the entry, two bits. See the runtime's abi.h.
class Changes {
 public:
  Changes() = default;
  Changes(ir::Module& module, const ModRef& mod_ref);

  /// Whether the argument's floating values may change. All memory of unknown extent counts as that of each plain one.
  bool writes(unsigned parameter) const {
    return (bits_ >> detail::place_of_changes(parameter) & detail::kIsWritten) != 0;
  }
  std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace ebb::analysis
