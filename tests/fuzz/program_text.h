// A random program, as C++ text with marks that tell the shrinker what it may change.
#pragma once

#include <cstdint>
#include <string>

#include "checks.h"

namespace fuzz {

/// kOpen, a replacement, kBody, some text and kClose: the text may give way to the replacement, or to parts of itself
/// that have the same replacement.
inline constexpr char kOpen = '\1', kBody = '\2', kClose = '\3';

/// These come before each made-up name: the first where it is declared, the second where it is used.
inline constexpr char kDeclares = '\4', kUses = '\5';

struct Program {
  std::uint64_t seed = 0;
  bool is_float = false;
  unsigned variant = 0;  ///< Bits that choose between the forms of an operator.
  const Check* check = nullptr;
  std::string marked;

  /// The text without its marks and comments.
  std::string source() const;
};

}  // namespace fuzz
