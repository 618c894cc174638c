// What a function changes, of all that its caller can see.
#pragma once

#include "analysis/mod_ref.h"

namespace ebb::analysis {

/// For each parameter of the entry, two bits. The runtime's `use_of` reads them.
class Changes {
 public:
  Changes() = default;
  Changes(ir::Module& module, const ModRef& mod_ref);

  /// Whether the argument's floating values may change. All memory of unknown extent counts as that of each plain one.
  bool writes(unsigned parameter) const { return (bits_ >> place_of(parameter) & 1U) != 0; }
  std::uint64_t bits() const { return bits_; }

 private:
  /// The parameters for which there is no room share the last place.
  static unsigned place_of(unsigned parameter) { return 2 * std::min(parameter, 31U); }

  std::uint64_t bits_ = 0;
};

}  // namespace ebb::analysis
