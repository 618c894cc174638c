// What the oracle expects, and whether Ebb's numbers are close enough to it.
#pragma once

#include <functional>
#include <vector>

#include "../verdict.h"
#include "dual.h"

namespace fuzz {

struct Expected {
  double value;
  double error;  ///< In units of the machine epsilon.
};

inline Expected value_of(const Dual& number) { return {number.value(), number.error[0]}; }

/// Of a weighted sum of outputs. For an order above one, it is that of the sum's derivative along the direction, taken
/// one time less.
class Gradient {
 public:
  Gradient(std::size_t inputs, std::size_t order) : slopes_(inputs, {0, 1}), order_(order) {}

  void add(double weight, const Dual& output);
  Expected operator[](std::size_t input) const { return slopes_[input]; }
  Expected along(const std::vector<double>& direction) const;

 private:
  std::vector<Expected> slopes_;
  std::size_t order_;
};

class Comparison {
 public:
  using Namer = std::string (*)(std::size_t);

  Comparison(double epsilon, Namer name) : epsilon_(epsilon), name_(name) {}

  /// A message names the number by the prefix and the name of the index.
  void compare(const char* prefix, std::size_t index, double actual, Expected expected);
  Verdict verdict() const;

 private:
  double epsilon_;
  Namer name_;
  bool is_sharp_ = true;
  bool is_bounded_ = true;
  std::string first_;
};

/// An exception is a fault, unless it is a refusal of arguments that Ebb may refuse.
Verdict unless_thrown(bool may_refuse, const std::function<Verdict()>& judge);

}  // namespace fuzz
