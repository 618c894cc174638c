// What could trap is not moved out of a loop that runs no iteration, nor run in a lane whose branch is not taken.
// at: 3 0
// value: 225
// gradient: 78 0
#include <optional>

struct Listener {
  virtual ~Listener() = default;
  virtual double report(double impulse) const { return 2 * impulse; }
};
struct Weighted {
  double weight = 4;
};
struct Sensor : virtual Weighted {};

Listener fallback;
Listener* listener = &fallback;
Sensor* sensor = nullptr;
std::optional<Listener> spare;

[[gnu::const, gnu::noinline]] int share(int total, int parts) { return total / parts; }

double probe(const double* x) {
  const int contacts = static_cast<int>(x[1]);
  double sum = x[0] * x[0];
  for (int i = 0; i < contacts; ++i) sum += listener->report(x[0]);
  for (int i = 0; i < contacts; ++i) sum += spare->report(x[0]);
  for (int i = 0; i < contacts; ++i) sum += sensor->weight * x[0];
  for (int i = 0; i < contacts; ++i) sum += share(12, contacts) * x[0];
  for (int i = 0; i < 24 + contacts; ++i)
    if (i % 2 != 0) sum += share(6, i % 2) * x[0];
  return sum;
}
