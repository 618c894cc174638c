// Checks of a scalar rule, called directly, against the function that it differentiates.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <vector>

namespace ebb::test {

/// What a rule's pullback returns for the cotangent `v`, whether bare or in a tuple.
template <class Result>
std::vector<long double> partials(const Result& result, long double v = 1) {
  const auto returned = result.pullback(static_cast<decltype(result.value)>(v));
  if constexpr (std::is_floating_point_v<decltype(returned)>) {
    return {returned};
  } else {
    return std::apply([](auto... each) { return std::vector<long double>{each...}; }, returned);
  }
}

/// A fourth-order central difference along one axis.
template <class Function, std::size_t N>
long double difference(Function function, const std::array<long double, N>& point, std::size_t axis) {
  constexpr long double step = 0x1p-14L;
  const auto at = [&](long double offset) {
    auto moved = point;
    moved[axis] += offset;
    return std::apply(function, moved);
  };
  return (8 * (at(step) - at(-step)) - (at(2 * step) - at(-2 * step))) / (12 * step);
}

template <class T, class Function, class Rule, class... Coordinates>
void expect_rule_in(long double tolerance, Function function, Rule rule, Coordinates... coordinates) {
  constexpr long double cotangent = -1.5;
  const std::array<long double, sizeof...(Coordinates)> point{static_cast<T>(coordinates)...};
  SCOPED_TRACE(testing::Message() << sizeof(T) << "-byte type at " << testing::PrintToString(point));
  const auto result = rule(static_cast<T>(coordinates)...);
  static_assert(std::is_same_v<decltype(result.value), T>);
  const auto expect_close = [tolerance](long double actual, long double expected) {
    EXPECT_LE(std::fabs(actual - expected), tolerance * (1 + std::fabs(expected))) << actual << " for " << expected;
  };
  expect_close(result.value, function(static_cast<T>(coordinates)...));
  const std::vector<long double> claimed = partials(result, cotangent);
  ASSERT_EQ(claimed.size(), point.size());
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    expect_close(claimed[axis], cotangent * difference(function, point, axis));
  }
}

/// Compares the value with the function's, and the pullback with long-double differences, in each floating type.
template <class Function, class Rule, class... Coordinates>
void expect_rule(const char* name, Function function, Rule rule, Coordinates... coordinates) {
  SCOPED_TRACE(name);
  expect_rule_in<float>(2e-5L, function, rule, coordinates...);
  expect_rule_in<double>(1e-11L, function, rule, coordinates...);
  expect_rule_in<long double>(1e-11L, function, rule, coordinates...);
}

}  // namespace ebb::test

/// Checks `name_derivative` against `std::name` at a point. `arguments` is the call's, in terms of the pack `x`.
#define EXPECT_RULE_WITH(name, arguments, ...)                          \
  ebb::test::expect_rule(                                               \
      #name #arguments, [&](auto... x) { return std::name arguments; }, \
      [&](auto... x) { return ebb::derivatives::name##_derivative arguments; }, __VA_ARGS__)

#define EXPECT_RULE(name, ...) EXPECT_RULE_WITH(name, (x...), __VA_ARGS__)
