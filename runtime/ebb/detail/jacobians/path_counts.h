// Counts of the paths by which one value depends on others, as a sweep that traces dependence holds them in place of
// derivatives: see the tool's transform/forms/trace_dependence.h. They are exact, modulo a prime of `Bits` bits.
#pragma once

#include <ebb/detail/vectors/lanes.h>

namespace ebb::detail {

/// For 22 and for 50 bits, which leave a float and a double room for a few additions.
constexpr std::uint64_t prime_of(int bits) { return (std::uint64_t{1} << bits) - (bits == 22 ? 3 : 27); }

/// Only whole multiples of the next power of two are taken off, as multiples of the prime, so no count becomes zero.
template <int Bits, class T>
EBB_INLINE T add_counts(T a, T b) {
  const T sum = a + b;
  const auto excess = static_cast<int>(sum / static_cast<T>(std::uint64_t{1} << Bits));
  return sum - static_cast<T>(excess) * static_cast<T>(prime_of(Bits));
}

template <int Bits, class T, int Unit, int Parts>
EBB_INLINE Pack<T, Unit, Parts> add_counts(const Pack<T, Unit, Parts>& a, const Pack<T, Unit, Parts>& b) {
  using Counts = Pack<T, Unit, Parts>;
  const Counts sum = a + b;
  const Pack<int, Unit, Parts> excess(sum * Counts(1 / static_cast<T>(std::uint64_t{1} << Bits)));
  return sum - Counts(excess) * Counts(static_cast<T>(prime_of(Bits)));
}

/// A sum of products of counts, which does not overflow before it has millions of terms.
__extension__ using WideCount = unsigned __int128;

inline std::uint64_t remainder_of(WideCount count, int bits) {
  const std::uint64_t prime = prime_of(bits);
  while (count >> bits != 0) count -= (count >> bits) * prime;
  const auto rest = static_cast<std::uint64_t>(count);
  return rest >= prime ? rest - prime : rest;
}

}  // namespace ebb::detail
