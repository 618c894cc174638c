// [[ebb::refuses]] names the functions of any library, whole or by a pattern.
#include <ebb/ebb.h>

namespace roots {
inline double bisect(double x) { return x; }
template <class T>
struct Search {
  T step(T x) const { return x; }
  T finish(T x) const { return 0 * x; }
};
inline double square(double x) { return x * x; }
}  // namespace roots

[[ebb::refuses("use Newton's method", "roots::bisect")]] void by_name();
[[ebb::refuses("do not search", "roots::Search::*")]] void by_pattern();
[[ebb::stands_for("roots::Search::finish")]] inline double finish(const roots::Search<double>& /*search*/, double x) {
  return x;
}

double whole(double x) {
  // expected-note@+1 {{Ebb has no derivative for 'roots::bisect'; use Newton's method, or give}}
  return roots::bisect(x);  // expected-error {{not differentiable}}
}

double pattern(double x) {
  // expected-note@+1 {{Ebb has no derivative for 'roots::Search::step'; do not search, or give}}
  return roots::Search<double>().step(x);  // expected-error {{not differentiable}}
}

// A call that is not active, a function that is not named, and one that has a stand-in.
double accepted(double x) { return roots::bisect(2) * roots::square(x) * roots::Search<double>().finish(x); }

double use(double x) {
  return ebb::gradient<whole>(x) +    // expected-note {{is asked for here}}
         ebb::gradient<pattern>(x) +  // expected-note {{is asked for here}}
         ebb::gradient<accepted>(x);
}
