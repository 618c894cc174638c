// What every random program may use, and how its two builds make themselves known to the checker.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "dual.h"
#include "elsewhere.h"
#include "smooth.h"

namespace fuzz {

/// Programs call these unqualified, so that the oracle's build finds those of Dual.
namespace math {
// NOLINTBEGIN(misc-unused-using-decls)
using std::abs, std::atan, std::cos, std::erf, std::exp, std::fma, std::fmax, std::fmin, std::hypot, std::log,
    std::log1p, std::pow, std::sin, std::sqrt, std::tanh;
// NOLINTEND(misc-unused-using-decls)
}  // namespace math

/// What a program throws.
struct Stop {};

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

/// The length of each array argument. The sizes satisfy n, m <= kLargestSize and (n + 2) * (m + 2) <= kLength.
inline constexpr std::size_t kLength = 1536;
inline constexpr int kLargestSize = 67;
inline constexpr std::size_t kTableLength = 8;

template <class R>
struct Globals {
  R* table;
  R* total;
  unsigned* ticks;
};

/// A program is `R f(const R* x, R* y, R* s, const R* d, const int* k, int n, int m)`.
template <class R>
struct Call {
  R* x;    ///< Active.
  R* y;    ///< Active, and may be written.
  R* s;    ///< Plain scratch.
  R* d;    ///< Plain data.
  int* k;  ///< Subscripts below n, with repeats.
  int n;
  int m;
  R* dx;
  R* dy;
  const R* vx;  ///< A direction.
  const R* vy;
  R* tangent;  ///< Of the result; or for the second derivative along the direction.
  R seed;
  Globals<R> globals;

  /// Changes all the memory that is not active. A second call restores it.
  void disturb() const;
};

/// What is checked of a program besides its gradient.
enum class Check : std::uint8_t {
  None,
  Forward,
  ForwardOverForward,
  ForwardOverReverse,
  ReverseOverForward,
  ReverseOverReverse,
};

/// One build of a program. Ebb's builds also update the shadows, as ebb::reverse does.
template <class R>
struct Build {
  static constexpr int kTrials = 9;

  R (*run)(const Call<R>&);
  Globals<R> globals;
  bool by_value;  ///< Works on copies of x and y.
  Check check = Check::None;
  /// For forward mode, it leaves the final tangents in the shadows. For second derivatives, it works on copies, and
  /// leaves there the Hessian of the weighted outputs times the direction.
  R (*run_check)(const Call<R>&) = nullptr;
};

/// The result lets a static initialiser make the call.
template <class Kind>
bool enrol(int program, const Kind& build);

template <auto F>
Dual plainly(const Call<Dual>& call) {
  return F(call.x, call.y, call.s, call.d, call.k, call.n, call.m);
}

}  // namespace fuzz
