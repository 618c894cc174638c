// A random program, as C++ text with marks that tell the shrinker what it may change.
#pragma once

#include <cstdint>
#include <string>

#include "harness/check.h"

namespace fuzz {

/// kOpen, a replacement, kBody, some text and kClose: the text may give way to the replacement, or to parts of itself
/// that have the same replacement.
inline constexpr char kOpen = '\1', kBody = '\2', kClose = '\3';

/// These come before each made-up name: the first where it is declared, the second where it is used.
inline constexpr char kDeclares = '\4', kUses = '\5';

struct Program {
  std::uint64_t seed = 0;
  bool is_float = false;
  bool by_pullback = false;
  std::string marked;
  Check check = Check::None;

  /// The text without its marks and comments.
  std::string source() const;
};

}  // namespace fuzz
