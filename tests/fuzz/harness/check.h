#pragma once

#include <array>
#include <cstdint>

namespace fuzz {

/// What is checked of a program besides its gradient.
enum class Check : std::uint8_t {
  None,
  Forward,
  ForwardOverForward,
  ForwardOverReverse,
  ReverseOverForward,
  ReverseOverReverse,
};

inline constexpr std::array kCheckNames{
    "none", "forward", "forward-forward", "forward-reverse", "reverse-forward", "reverse-reverse"};

}  // namespace fuzz
