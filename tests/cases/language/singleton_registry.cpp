// A singleton holds a map of std::function, made at first use, and a parameter that the function sets.
// at: 0.7 -0.4 1.3
// value: 50.036496
// gradient: -6.90144 12.07752 -3.71616
#include <functional>
#include <map>
#include <string>

struct Registry {
  double gain = 0;
  std::map<std::string, std::function<double(double)>> functions;

  static Registry& instance() {
    static Registry registry;
    return registry;
  }
};
struct Amplify {
  double operator()(double t) const { return Registry::instance().gain * t; }
};
static double square(double t) { return t * t; }

double probe(const double* x) {
  Registry& registry = Registry::instance();
  registry.functions.emplace("amplify", Amplify());
  registry.functions.emplace("square", square);
  registry.gain = x[0] * x[1];
  double y = x[2];
  for (const auto& [name, f] : registry.functions) y = f(y) + static_cast<double>(name.size());
  return y;
}
