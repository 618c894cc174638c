// Constants that the rules share, at the precision of each floating type.
#pragma once

#include <limits>

namespace ebb::derivatives::detail {

template <class T>
inline constexpr T pi = static_cast<T>(3.14159265358979323846264338327950288L);
template <class T>
inline constexpr T two_over_root_pi = static_cast<T>(1.12837916709551257389615890312154517L);
template <class T>
inline constexpr T ln_2 = static_cast<T>(0.693147180559945309417232121458176568L);
template <class T>
inline constexpr T ln_10 = static_cast<T>(2.30258509299404568401799145468436421L);

template <class T>
inline constexpr T smallest_normal = std::numeric_limits<T>::min();
template <class T>
inline constexpr T largest_finite = std::numeric_limits<T>::max();

/// Beyond this magnitude 1 + x² rounds to x², and up to it x² cannot overflow.
template <class T>
inline constexpr T dwarfs_one = 1 / std::numeric_limits<T>::epsilon();

}  // namespace ebb::derivatives::detail
