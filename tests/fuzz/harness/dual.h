// The oracle's number: a value with its derivative by every input, and bounds on what rounding can do to both. The
// value and each derivative are Taylor series along one direction, which gives tangents and the higher orders. It
// shares no code with Ebb. Its operations are out of line, so that programs compile quickly.
#pragma once

#include "series.h"

namespace fuzz {

inline constexpr std::size_t kHighestOrder = 4;

/// Trivial, as the floating types are, so programs may copy and clear it as bytes.
struct Dual {
  /// Along the direction, of which no element exceeds one.
  using Jet = Series<kHighestOrder>;
  /// For the value, and for all the derivatives of each order.
  using Bounds = Series<kHighestOrder + 1>;

  struct Tangent {
    std::size_t input;
    Jet slope;
  };

  Dual() = default;
  explicit Dual(double constant);
  explicit operator int() const;

  double value() const { return jet[0]; }
  /// A bound for any derivative of that order, in units of the machine epsilon.
  double error_of(std::size_t order) const { return error.derivative(order) + size.derivative(order); }

  Jet jet;
  const Tangent* tangents;  ///< By input. They never change, and live until the next begin_evaluation().
  std::size_t count;
  Bounds size;   ///< Of the value, and of what the largest derivative would be if nothing cancelled.
  Bounds error;  ///< In units of the machine epsilon. That of a value which is computed exactly is zero.
};

/// The status with which the process exits when a run is too long to follow. An exception could meet a destructor.
inline constexpr int kTooLong = 77;

/// Starts to model a run whose arithmetic has this precision.
void begin_evaluation(double epsilon);

/// From now on, a tie between values that depend on an input puts a run in doubt.
void avoid_ties();

/// Whether rounding could have changed a decision.
bool evaluation_is_in_doubt();

/// Whether a value that depends on an input has been made a constant, which finite differences cannot follow.
bool evaluation_has_stopped_derivative();

Dual input(double value, std::size_t index, double direction);

Dual operator+(Dual a, Dual b);
Dual operator-(Dual a, Dual b);
Dual operator*(Dual a, Dual b);
Dual operator/(Dual a, Dual b);
Dual operator-(Dual a);
Dual& operator+=(Dual& a, Dual b);
Dual& operator-=(Dual& a, Dual b);
Dual& operator*=(Dual& a, Dual b);
Dual& operator/=(Dual& a, Dual b);
Dual& operator++(Dual& a);
Dual operator--(Dual& a, int);

bool operator<(Dual a, Dual b);
bool operator>(Dual a, Dual b);
bool operator<=(Dual a, Dual b);
bool operator>=(Dual a, Dual b);

Dual without_derivative(Dual a);
Dual abs(Dual a);
Dual fmin(Dual a, Dual b);
Dual fmax(Dual a, Dual b);
Dual sin(Dual a);
Dual cos(Dual a);
Dual tanh(Dual a);
Dual atan(Dual a);
Dual erf(Dual a);
Dual exp(Dual a);
Dual log(Dual a);
Dual log1p(Dual a);
Dual sqrt(Dual a);
Dual pow(Dual a, Dual b);
Dual hypot(Dual a, Dual b);
Dual fma(Dual a, Dual b, Dual c);

}  // namespace fuzz
