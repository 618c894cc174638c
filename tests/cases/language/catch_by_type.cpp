// Handlers are chosen by type, one rethrows to an outer block, and destructors run on the way.
// at: 0.7 -0.4 1.3
// value: -2.3424999999999998
// gradient: 5.413 12.654 -1.365
#include <stdexcept>

struct Stalled : std::runtime_error {
  int iteration;
  explicit Stalled(int at) : std::runtime_error("stalled"), iteration(at) {}
};
struct Charge {
  double& total;
  double fee;
  ~Charge() { total += fee * fee; }
};

static void fail(int how) {
  if (how == 0) throw Stalled(3);
  if (how == 1) throw 7;
  if (how == 2) throw "text";
  if (how == 3) throw std::out_of_range("range");
}

double probe(const double* x) {
  double total = 0;
  for (int how = 0; how < 5; ++how) {
    try {
      try {
        const Charge charge{total, x[how % 3]};
        fail(how);
        total *= x[0];
      } catch (const Stalled& stalled) {
        total += stalled.iteration * x[1];
      } catch (int code) {
        total *= code * x[2];
        throw;
      } catch (const char* text) {
        if (text[0] == 't') continue;
      }
    } catch (const std::exception& error) {
      total -= error.what()[0] == 'r' ? x[0] * x[2] : 100;
    } catch (...) {
      total += x[1] * x[1];
    }
  }
  return total;
}
