// What a generated file checks its compiler with. It is read before the user's source, so it includes nothing.
#pragma once

#define EBB_QUOTED(...) #__VA_ARGS__
#define EBB_TEXT_OF(...) EBB_QUOTED(__VA_ARGS__)

namespace ebb::detail {

/// Whether the flags that change the layout of types are set this way.
constexpr bool lays_out(unsigned long_double_bytes, bool signed_char, bool short_enums, bool packed) {
  enum Small { kOnly };
  struct Padded {
    char first;
    double second;
  };
  return sizeof(long double) == long_double_bytes && (static_cast<char>(-1) < 0) == signed_char &&
         (sizeof(Small) == 1) == short_enums && (alignof(Padded) < alignof(double)) == packed;
}

}  // namespace ebb::detail
