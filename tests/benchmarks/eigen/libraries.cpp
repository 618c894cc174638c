// The value and the gradient through LAPACK, FFTW and ebb::implicit, as a multiple of the plain function's time.
#include <ebb/ebb.h>
#include <fftw3.h>
#include <lapacke.h>
#include <sys/resource.h>

#include <Eigen/SparseCholesky>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <vector>

#include "timing.h"

namespace {

using Vector = std::vector<double>;

volatile double sink = 0;

Vector noise(std::size_t count) {
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): every run has the same inputs
  Vector values(count);
  for (double& value : values) value = std::uniform_real_distribution(0.5, 1.5)(generator);
  return values;
}

template <auto F, class... Others>
void compare(const char* name, const Vector& x, Others... others) {
  Vector dx(x.size());
  const auto [plain, both] =
      least_times([&] { sink = F(x.data(), others...); },
                  [&] { sink = ebb::reverse<F>(ebb::active(x.data(), dx.data(), x.size()), others...); });
  std::printf("%-32s %12.1f us %6.2f\n", name, plain, both / plain);
}

double squares(const double* values, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i] * values[i];
  return sum;
}

double dense_solve(const double* x, int n) {
  Vector a(x, x + n * n), b(n, 1);
  std::vector<int> swaps(n);
  const int one = 1;
  int info = 0;
  LAPACK_dgesv(&n, &one, a.data(), &n, swaps.data(), b.data(), &n, &info);
  return squares(b.data(), n);
}

double polar_trace(const double* x, int n) {
  Vector a(x, x + n * n), values(n), u(n * n), vt(n * n);
  LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', n, n, a.data(), n, values.data(), u.data(), n, vt.data(), n);
  double sum = values[0];
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k) sum += u[i + k * n] * vt[k + i * n];
  return sum;
}

double power(const double* x, double* spectrum, fftw_plan plan, int n) {
  fftw_execute_dft(plan, reinterpret_cast<fftw_complex*>(const_cast<double*>(x)),
                   reinterpret_cast<fftw_complex*>(spectrum));
  return squares(spectrum, 2 * n);
}

double power_in_own_array(const double* x, fftw_plan plan, int n) {
  const std::unique_ptr<double[]> spectrum(new double[2 * n]);
  return power(x, spectrum.get(), plan, n);
}

void compare_transforms() {
  const int n = 1 << 20;
  Vector x = noise(2 * n), y(2 * n);
  fftw_plan plan = fftw_plan_dft_1d(n, reinterpret_cast<fftw_complex*>(x.data()),
                                    reinterpret_cast<fftw_complex*>(y.data()), FFTW_FORWARD, FFTW_ESTIMATE);
  compare<power_in_own_array>("FFT of 2^20 points", x, plan, n);
  fftw_destroy_plan(plan);
}

// ---- -div(k grad u) + u^3 = 1 on linear triangles, with u = 0 beyond a square grid ----

constexpr int kSide = 317;
constexpr int kNodes = kSide * kSide;

/// Calls `visit(node, other)` for each edge with a stiffness. The other is -1 beyond the grid.
template <class Visit>
void for_each_edge(Visit visit) {
  for (int i = 0; i < kNodes; ++i) {
    visit(i, i % kSide > 0 ? i - 1 : -1);
    visit(i, i >= kSide ? i - kSide : -1);
  }
}

Vector residual(const Vector& u, const Vector& k) {
  Vector r(kNodes);
  for (int i = 0; i < kNodes; ++i) r[i] = u[i] * u[i] * u[i] - 1;
  for_each_edge([&](int i, int j) {
    const double flux = k[i] * (u[i] - (j >= 0 ? u[j] : 0));
    r[i] += flux;
    if (j >= 0) r[j] -= flux;
  });
  return r;
}

using Factors = Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>;

Vector solved(const Factors& factors, const Vector& b) {
  const Eigen::VectorXd x = factors.solve(Eigen::Map<const Eigen::VectorXd>(b.data(), kNodes));
  return {x.begin(), x.end()};
}

std::shared_ptr<const Factors> newton_step(Vector& u, const Vector& k) {
  std::vector<Eigen::Triplet<double>> terms;
  for_each_edge([&](int i, int j) {
    terms.emplace_back(i, i, k[i] + 1.5 * u[i] * u[i]);
    if (j >= 0) terms.insert(terms.end(), {{j, j, k[i]}, {i, j, -k[i]}});
  });
  Eigen::SparseMatrix<double> jacobian(kNodes, kNodes);
  jacobian.setFromTriplets(terms.begin(), terms.end());
  const auto factors = std::make_shared<const Factors>(jacobian);
  ebb::update(u, solved(*factors, residual(u, k)), -1);
  return factors;
}

double by_ebb(const Vector& k, const Vector& root) { return squares(ebb::implicit<residual>(root, k).data(), kNodes); }

double by_factors(const Vector& k, const Vector& root, const std::shared_ptr<const Factors>& factors) {
  const auto solve = [factors](const Vector& b, bool /*transposed*/) { return solved(*factors, b); };
  return squares(ebb::implicit_with<residual>(solve, root, k).data(), kNodes);
}

template <class Run>
double once(const char* name, double unit, Run run) {
  const auto start = std::clock();
  run();
  const double time = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%-32s %12.1f us %6.2f, peak %ld MB\n", name, time, unit > 0 ? time / unit : 1, usage.ru_maxrss / 1024);
  return time;
}

void compare_roots() {
  const Vector k = noise(kNodes);
  Vector u(kNodes, 1);
  for (int i = 0; i < 4; ++i) newton_step(u, k);
  std::shared_ptr<const Factors> factors;
  const double step = once("A Newton step of 100,489", 0, [&] { factors = newton_step(u, k); });
  once("ebb::implicit_with", step, [&] { sink = ebb::gradient<by_factors>(ebb::wrt(k), u, factors)[0]; });
  const double expected = sink;
  once("ebb::implicit, first call", step, [&] { sink = ebb::gradient<by_ebb>(ebb::wrt(k), u)[0]; });
  once("ebb::implicit, later calls", step, [&] { sink = ebb::gradient<by_ebb>(ebb::wrt(k), u)[0]; });
  std::printf("They differ by %.1e\n", std::abs(sink / expected - 1));
}

}  // namespace

int main() {
  compare_roots();
  compare<dense_solve>("dgesv of 500", noise(500 * 500), 500);
  compare<polar_trace>("dgesdd of 3", noise(3 * 3), 3);
  compare<polar_trace>("dgesdd of 200", noise(200 * 200), 200);
  compare_transforms();
}
