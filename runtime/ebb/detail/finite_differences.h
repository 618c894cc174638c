// Judges a claimed derivative of a function of one number by central differences.
//
// No one step suits every function: a long one misses its curvature, and a short one drowns in its rounding. So steps
// shrink in turn, and two neighbours, extrapolated, give both an estimate and how far it can be trusted.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace ebb::detail {

struct Estimate {
  long double slope = std::numeric_limits<long double>::quiet_NaN();
  long double uncertainty = std::numeric_limits<long double>::infinity();
  /// At a kink, half the difference between the slopes on its two sides. Any derivative between them is right.
  long double kink = 0;

  /// How far the claim is from the estimate, as a multiple of what is allowed. Infinite where either is not finite.
  long double excess(long double claimed, long double tolerance) const {
    if (!std::isfinite(claimed) || !std::isfinite(slope)) return std::numeric_limits<long double>::infinity();
    const long double gap = std::abs(claimed - slope);
    return gap == 0 ? 0 : gap / (tolerance * std::max(std::abs(claimed), std::abs(slope)) + 2 * uncertainty + kink);
  }
};

/// `evaluate(x)` gives the function, whose value at `at` is `centre`, rounded to about `epsilon` of itself.
/// The claim only ends the search early; it is never what picks among estimates that are uncertain.
template <class T, class Evaluate>
Estimate estimate_slope(Evaluate evaluate, T at, long double centre, long double epsilon, long double claimed,
                        long double tolerance) {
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
    const long double noise = epsilon * (std::abs(above) + std::abs(below)) / step;
    const long double better = slope + (slope - last_slope) / (kShrink * kShrink - 1);

    // Where the function is smooth, the bend shrinks with the step.
    const bool is_kink = bend > 0.9L * last_bend && bend < 1.1L * last_bend && bend > 8 * noise;
    const long double change = std::fmin(std::abs(slope - last_slope), std::abs(better - last_better));
    // One that grows is of noise, or of something narrower than the step.
    const bool is_unresolved = bend >= 1.1L * last_bend && bend > 8 * noise;
    const Estimate estimate{better, change + noise + (is_unresolved ? bend : 0), is_kink ? bend * 1.001L : 0};
    if (std::isfinite(estimate.uncertainty)) {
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
