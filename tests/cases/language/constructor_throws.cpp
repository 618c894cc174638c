// A constructor throws half way, and the members that were built are destroyed before the handler runs.
// at: 0.7 -0.4 1.3
// value: 1.546
// gradient: 1.26 0.285 1.5
#include <memory>
#include <stdexcept>

struct Entry {
  double* ledger;
  double amount;
  Entry(double* book, double value) : ledger(book), amount(value) {
    if (value < 0) throw std::invalid_argument("negative");
  }
  ~Entry() { *ledger = *ledger * 0.5 + amount * amount; }
};
struct Transfer {
  Entry from, to;
  Transfer(double* book, double a, double b) : from(book, a), to(book, b) {}
};

double probe(const double* x) try {
  double ledger = x[2];
  for (int i = 0; i < 2; ++i) {
    try {
      const auto transfer = std::make_unique<Transfer>(&ledger, x[0], x[1 + i]);
      ledger += transfer->to.amount;
    } catch (const std::logic_error&) {
      ledger *= x[1];
    }
  }
  return ledger;
} catch (...) {
  return 0;
}
