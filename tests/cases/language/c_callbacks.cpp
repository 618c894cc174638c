// A C-style integrator takes a function pointer and a void* context, and a static table names the integrands.
// at: 0.7 -0.4 1.3
// value: 1.6031563785629506
// gradient: 2.59973779806 -2.17512915572 1.40467504114
#include <cmath>
#include <cstring>

struct Context {
  double rate;
  double work;
};

static double decay(double t, void* opaque) {
  auto* context = static_cast<Context*>(opaque);
  context->work += context->rate * t;
  return std::exp(-context->rate * t);
}
static double wave(double t, void* opaque) { return std::sin(static_cast<Context*>(opaque)->rate * t); }

static double integrate(const char* name, void* context, double end) {
  static const struct {
    const char* name;
    double (*f)(double, void*);
  } integrands[] = {{"decay", decay}, {"wave", wave}};
  double sum = 0;
  for (const auto& integrand : integrands)
    if (std::strcmp(integrand.name, name) == 0)
      for (int i = 0; i < 4; ++i) sum += integrand.f(end * i / 4, context) * end;
  return sum;
}

double probe(const double* x) {
  Context context{x[0], x[1]};
  const double first = integrate("decay", &context, x[2]);
  return first * integrate("wave", &context, x[1]) + context.work;
}
