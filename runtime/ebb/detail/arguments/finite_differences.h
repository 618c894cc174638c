// Judges a claimed derivative of a function of one number by central differences.
//
// No one step suits every function: a long one misses its curvature, and a short one drowns in its rounding. So steps
// shrink in turn, and two neighbours, extrapolated, give both an estimate and how far it can be trusted.
#pragma once

#include <ebb/detail/ieee.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

EBB_BEGIN_IEEE
namespace ebb::detail {

struct Estimate {
  long double slope = std::numeric_limits<long double>::quiet_NaN();
  long double uncertainty = std::numeric_limits<long double>::infinity();
  /// At a kink, half the difference between the slopes on its two sides. Any derivative between them is right.
  long double kink = 0;

  /// How far the claim is from the estimate, as a multiple of what is allowed. Infinite where either is not finite.
  long double excess(long double claimed, long double tolerance) const {
    if (!__builtin_isfinite(claimed) || !__builtin_isfinite(slope)) return std::numeric_limits<long double>::infinity();
    const long double gap = std::abs(claimed - slope);
    return gap == 0 ? 0 : gap / (tolerance * std::max(std::abs(claimed), std::abs(slope)) + 2 * uncertainty + kink);
  }
};

/// How far a function's values are from the exact ones.
struct Rounding {
  long double relative;
  long double absolute = 0;
};

/// The scatter of the function about a smooth curve, over a stretch that spans many steps of a float. Zero if that is
/// too large to be rounding, as where the function has a kink there, or waves that are shorter than the stretch.
///
/// A difference of order k leaves nothing of a smooth function, and multiplies the variance of noise by C(2k, k).
template <class T, class Evaluate>
long double measure_noise(Evaluate evaluate, T at) {
  constexpr int kPoints = 16;
  constexpr int kOrder = 4;
  constexpr long double kGain = 70;
  constexpr long double kFloatEpsilon = std::numeric_limits<float>::epsilon();
  const auto along = [&](long double step) -> long double {
    std::array<long double, kPoints> values{};
    for (int i = 0; i < kPoints; ++i) values[i] = evaluate(static_cast<T>(at + (i + 1) * step));
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const long double limit = std::max((*most - *least) / 64, 8 * kFloatEpsilon * std::abs(*most));
    for (int order = 1; order <= kOrder; ++order)
      for (int i = 0; i + order < kPoints; ++i) values[i] = values[i + 1] - values[i];
    long double squares = 0;
    for (int i = 0; i + kOrder < kPoints; ++i) squares += values[i] * values[i];
    const long double noise = std::sqrt(squares / (kGain * (kPoints - kOrder)));
    return noise <= limit ? noise : 0;
  };
  const long double size = std::abs(static_cast<long double>(at));
  long double found = 0;
  for (const long double scale : {size, std::max(size, 1.0L)}) {
    // Irrational, so that the points do not fall in step with a float's.
    const long double step = scale * 1.61803398875e-5L;
    if (found == 0 && step > 0) found = std::min(along(step), along(-step));
  }
  // From a deviation to a bound.
  return 3 * found;
}

/// `evaluate(x)` gives the function, whose value at `at` is `centre`.
/// The claim only ends the search early; it is never what picks among estimates that are uncertain.
template <class T, class Evaluate>
Estimate estimate_slope(Evaluate evaluate, T at, long double centre, Rounding rounding, long double claimed,
                        long double tolerance) {
  const long double epsilon = rounding.absolute > 0
                                  ? std::max<long double>(rounding.relative, std::numeric_limits<float>::epsilon())
                                  : rounding.relative;
  constexpr int kShrink = 4;
  constexpr int kMostSteps = 80;
  constexpr long double kNone = std::numeric_limits<long double>::quiet_NaN();
  const long double size = std::abs(static_cast<long double>(at));
  Estimate best;
  long double last_slope = kNone;
  long double last_bend = kNone;
  long double last_better = kNone;
  const long double first_step = std::max(size, 1.0L) * std::pow(epsilon, 0.25L);
  for (int i = 0; i < kMostSteps; ++i) {
    const long double step = first_step / std::pow(static_cast<long double>(kShrink), i);
    if (step <= 4 * epsilon * size) break;
    const T high = static_cast<T>(at + step);
    const T low = static_cast<T>(at - step);
    const long double above = evaluate(high);
    const long double below = evaluate(low);
    const long double slope = (above - below) / (static_cast<long double>(high) - low);
    const long double bend = std::abs((above - centre) / (static_cast<long double>(high) - at) - slope);
    const long double noise = (rounding.relative * (std::abs(above) + std::abs(below)) + rounding.absolute) / step;
    const long double better = slope + (slope - last_slope) / (kShrink * kShrink - 1);

    // Where the function is smooth, the bend shrinks with the step.
    const bool is_kink = bend > 0.9L * last_bend && bend < 1.1L * last_bend && bend > 8 * noise;
    const long double change = std::fmin(std::abs(slope - last_slope), std::abs(better - last_better));
    // One that grows is of noise, or of something narrower than the step.
    const bool is_unresolved = bend >= 1.1L * last_bend && bend > 8 * noise;
    const Estimate estimate{better, change + noise + (is_unresolved ? bend : 0), is_kink ? bend * 1.001L : 0};
    if (__builtin_isfinite(estimate.uncertainty)) {
      const bool is_sure = estimate.uncertainty <= tolerance * (std::abs(better) + estimate.kink) ||
                           (slope == 0 && last_slope == 0 && !is_unresolved);
      if (is_sure && estimate.excess(claimed, tolerance) <= 1) return estimate;
      if (estimate.uncertainty < best.uncertainty) best = estimate;
      if (noise > 16 * best.uncertainty) break;
    }
    last_slope = slope;
    last_bend = bend;
    last_better = better;
  }
  return best;
}

}  // namespace ebb::detail
EBB_END_IEEE
