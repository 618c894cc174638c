// The sparse Hessian of the chained Rosenbrock function, against its gradient.
#include <ebb/sparse.h>

#include <cstdio>
#include <vector>

#include "race.h"

namespace {

using Vector = std::vector<double>;

double rosenbrock(const double* x, std::size_t n) {
  double sum = 0;
  for (std::size_t i = 0; i + 1 < n; ++i) {
    const double valley = x[i + 1] - x[i] * x[i];
    sum += 100 * valley * valley + (1 - x[i]) * (1 - x[i]);
  }
  return sum;
}

[[gnu::noinline]] void gradient(const Vector& x, Vector& dx) {
  std::fill(dx.begin(), dx.end(), 0.0);
  ebb::reverse<rosenbrock>(ebb::active(x.data(), dx.data(), x.size()), x.size());
}

[[gnu::noinline]] void hessian(const Vector& x, ebb::SparseMatrix<double>& matrix) {
  ebb::sparse_hessian<rosenbrock>(ebb::into(matrix), ebb::wrt(x.data(), x.size()), x.size());
}

}  // namespace

int main() {
  bool right = true;
  for (const std::size_t n : {1000, 100000}) {
    Vector x(n);
    for (std::size_t i = 0; i < n; ++i) x[i] = std::sin(1.0 + static_cast<double>(i));
    Vector dx(n);
    ebb::SparseMatrix<double> matrix;
    const double first = ebb::bench::seconds_per_call([&] { hessian(x, matrix); }, 1);
    const auto [reverse, again] = ebb::bench::race(5, [&] { gradient(x, dx); }, [&] { hessian(x, matrix); });
    right = right && matrix.values().size() == 3 * n - 2 && matrix.patterns() == 1;
    for (std::size_t i = 1; i + 1 < n; ++i)
      right = right && std::fabs(matrix(i, i) - (1200 * x[i] * x[i] - 400 * x[i + 1] + 202)) < 1e-9 &&
              std::fabs(matrix(i, i + 1) + 400 * x[i]) < 1e-9;
    std::printf("Tridiagonal in %zu: a gradient %.1f us; the Hessian %.1f gradients, and %.0f to find its pattern\n", n,
                1e6 * reverse, again / reverse, first / reverse);
  }
  return right ? 0 : 1;
}
