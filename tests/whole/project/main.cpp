// Prints what is wrong, and then "done".
#include <ebb/ebb.h>

#include <cmath>
#include <cstdio>

#include "models.h"
#include "numerics.h"

extern "C" [[no_derivative]] void note(const char* format, ...);

namespace {

// The library calls this back.
struct Cubic : models::Law {
  explicit Cubic(double given) : factor(given) {}
  double force(double stretch) const override { return factor * stretch * stretch * stretch; }
  double factor;
};

// No code that a derivative runs names its class, or calls into its file.
const std::unique_ptr<models::Law> kDamper = models::make_damper(0.4);

double chain(double x) {
  models::Chain made;
  made.add(models::make_spring(x));
  made.add(std::make_unique<Cubic>(x * x));
  total_weight = x;
  double slack = 0;
  try {
    slack = made.force(-x);
  } catch (const std::domain_error&) {
    slack = x * x;
  }
  return made.work(x) * kDamper->force(x) + slack + models::twice([x](double y) { return std::sin(x * y); }, x);
}

struct Loaded : models::Body {
  explicit Loaded(double x) : Body(x), load(x * mass) {}
  double weight() const override { return Body::weight() + load; }
  double load;
};

double bases(double x) {
  const std::unique_ptr<models::Massive> body = std::make_unique<Loaded>(x);
  total_weight = x;
  models::Settings& settings = models::Settings::instance();
  return body->weight() * settings.gravity * total_weight + boost::left_to_the_program(x);
}

double language(double x) { return expressions(x) + structs(x) + matrices(x) + complex_numbers(x) + names(x); }

[[derivative_of(quantised)]] auto straight_through(double x) {
  return ebb::with_pullback(quantised(x), [](double v) { return v; });
}

void expect(const char* what, double got, double wanted, double tolerance) {
  if (!(std::abs(got - wanted) <= tolerance * std::abs(wanted)))
    std::printf("%s: %.12g, not %.12g\n", what, got, wanted);
}

template <double (*Function)(double)>
void check(const char* name) {
  const double x = 1.3;
  const double step = 1e-5;
  const auto [value, slope] = ebb::value_and_gradient<Function>(x);
  expect(name, value, Function(x), 1e-13);
  expect(name, slope, (Function(x + step) - Function(x - step)) / (2 * step), 1e-7);
}

}  // namespace

int main() {
  check<chain>("chain");
  // The derivative and the compiled code share the library's statics: four runs of four panels.
  expect("calls", count_calls(), 16, 0);
  check<bases>("bases");
  check<language>("language");
  expect("rule", ebb::gradient<quantised_square>(1.3), 2.6, 1e-15);
  std::puts("done");
}
