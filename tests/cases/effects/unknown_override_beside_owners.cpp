// An override that the file does not know is simply called, though other such calls would be handed active values.
// at: 2 3
// value: 6
// gradient: 3 2
// other file
struct Logger {
  virtual ~Logger() = default;
  virtual void note(int step) = 0;
};
Logger& logger();
#ifdef OTHER_FILE
namespace {
struct Counter : Logger {
  void note(int step) override { total += step; }
  int total = 0;
};
}  // namespace
Logger& logger() {
  static Counter counter;
  return counter;
}
#else
#include <functional>
#include <memory>
#include <vector>

double probe(const double* x) {
  const auto shared = std::make_shared<std::vector<double>>(x, x + 2);
  const std::function<double(double)> scale = [shared](double t) { return (*shared)[1] * t; };
  logger().note(1);
  return scale((*shared)[0]);
}
#endif
