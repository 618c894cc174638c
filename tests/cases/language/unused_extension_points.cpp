// An interface that nothing implements and a callback that nothing sets, on paths that never run.
// at: 3
// value: 9
// gradient: 6
#include <vector>

struct Hook {
  virtual ~Hook() = default;
  virtual double apply(double x) const = 0;
};

Hook* hook = nullptr;
std::vector<Hook*> hooks;
double (*callback)(double, short) = nullptr;

double apply(const Hook& given, double x) { return given.apply(x); }

double probe(const double* x) {
  double y = hook != nullptr ? apply(*hook, x[0]) : x[0] * x[0];
  for (const Hook* each : hooks) y += each->apply(y);
  if (callback != nullptr) y = callback(y, 1);
  return y;
}
