// The inputs of a trial. Every number is exact as a float, and none exceeds one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace fuzz {

enum class Draw : std::uint8_t {
  Generic,
  Special,  ///< Zeros, ones and halves, which tie with each other and with the programs' constants.
  Mixed,
  Zeros,  ///< But for the weights.
};

inline const char* describe(Draw draw) {
  constexpr const char* kNames[] = {"generic values", "special values", "mixed values", "zeros"};
  return kNames[static_cast<int>(draw)];
}

// The standard fixes what this engine gives, but not what its distributions do.
class Numbers {
 public:
  Numbers(int trial, Draw draw) : engine_(trial), draw_(draw) {}

  int below(int limit) { return static_cast<int>(engine_() % limit); }

  std::vector<double> values(std::size_t count) {
    std::vector<double> all(count);
    if (draw_ != Draw::Zeros) std::ranges::generate(all, [&] { return next(); });
    return all;
  }

  /// Of a direction or a cotangent.
  std::vector<double> weights(std::size_t count) {
    std::vector<double> all(count);
    std::ranges::generate(all, [&] { return draw_ == Draw::Generic && below(4) == 0 ? 0 : next(); });
    return all;
  }

  double seed() { return 1 + next() / 2; }

 private:
  double next() {
    constexpr double kSpecial[] = {0, 0, 0, 1, 1, -1, 0.5, 0.125};
    if (draw_ == Draw::Special || (draw_ == Draw::Mixed && below(2) == 0)) return kSpecial[below(std::size(kSpecial))];
    return std::ldexp(static_cast<double>(engine_() >> 12U), -19) - 1;
  }

  std::mt19937 engine_;
  Draw draw_;
};

}  // namespace fuzz
