// An inline function or a template that calls an operator is compiled by each file that includes it, and the linker
// keeps one copy. So those files must see the same rules. Each notes a hash of them when the program starts.
#pragma once

#include <ebb/detail/errors.h>

#include <cstdint>

namespace ebb::detail {

/// `Use` stands for one request in one such function.
template <std::uint64_t Use>
class Agreement {
 public:
  static bool note(std::uint64_t rules) noexcept {
    disagree = disagree || (is_noted && rules != noted);
    noted = rules;
    return is_noted = true;
  }

  static void require(const char* complaint) {
    if (disagree) throw LogicError(complaint);
  }

 private:
  static inline std::uint64_t noted = 0;
  static inline bool is_noted = false;
  static inline bool disagree = false;
};

}  // namespace ebb::detail
