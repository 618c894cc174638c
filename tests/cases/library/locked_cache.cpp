// A mutex guards a cache of active values.
// at: 0.7 -0.4 1.3
// value: 0.29279214509999973
// gradient: 3.510972465 0.8281 1.890523635
#include <cmath>
#include <map>
#include <mutex>

class Series {
 public:
  explicit Series(double rate) : rate_(rate) {}
  double term(int n) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto [entry, is_new] = cache_.try_emplace(n);
    if (is_new) entry->second = std::pow(rate_, n);
    return entry->second;
  }

 private:
  double rate_;
  mutable std::mutex mutex_;
  mutable std::map<int, double> cache_;
};

double probe(const double* x) {
  const Series series(x[0] * x[2]);
  return series.term(2) * x[1] + series.term(3) * series.term(2);
}
