#pragma once

#include <cstdint>
#include <string>

namespace fuzz {

enum class Outcome : std::uint8_t {
  Right,
  Inconclusive,  ///< On every set of inputs, rounding could hide a fault or change a decision.
  Mismatch,
  Exception,
  Crash,
  CompileError,
  CompilerCrash,
};

struct Verdict {
  Outcome outcome = Outcome::Inconclusive;
  std::string detail;

  bool is_fault() const { return outcome != Outcome::Right && outcome != Outcome::Inconclusive; }
};

}  // namespace fuzz
