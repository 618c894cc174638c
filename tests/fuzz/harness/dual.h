// The oracle's number: a value with its derivative by every input, and bounds on what rounding can do to both. The
// value and each derivative are dual numbers themselves, along one direction, which gives tangents and second
// derivatives. It shares no code with Ebb. Its operations are out of line, so that programs compile quickly.
#pragma once

#include <cstddef>

namespace fuzz {

/// Trivial, as the floating types are, so programs may copy and clear it as bytes.
struct Dual {
  struct Tangent {
    std::size_t input;
    double slope;
    double curve;  ///< The derivative of the slope, along the direction.
  };

  Dual() = default;
  explicit Dual(double constant);
  explicit operator int() const;

  double value;
  double along;             ///< Its derivative along the direction, of which no element exceeds one.
  const Tangent* tangents;  ///< By input. They never change, and live until the next begin_evaluation().
  std::size_t count;
  double error;        ///< Of the value, in units of the machine epsilon.
  double size;         ///< What the largest slope would be if nothing cancelled.
  double slope_error;  ///< Of any slope, and of `along`, in units of the machine epsilon.
  double curve_size;   ///< As those two, for the curves.
  double curve_error;
};

/// The status with which the process exits when a run is too long to follow. An exception could meet a destructor.
inline constexpr int kTooLong = 77;

/// Starts to model a run whose arithmetic has this precision.
void begin_evaluation(double epsilon);

/// Whether rounding could have changed a decision.
bool evaluation_is_in_doubt();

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
