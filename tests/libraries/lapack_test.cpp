// BLAS and LAPACK through Fortran's names, as programs declare them, and through LAPACKE.
// libraries: -llapacke -lopenblas
#include <lapacke.h>

#include "../eigen/cases.h"

// In a namespace, with no const, and with no lengths for the letters.
namespace own {
extern "C" {
// NOLINTBEGIN(readability-identifier-naming)
void dgemm_(char*, char*, int*, int*, int*, double*, double*, int*, double*, int*, double*, double*, int*);
void dscal_(int*, double*, double*, int*);
float sdot_(int*, float*, int*, float*, int*);
// NOLINTEND(readability-identifier-naming)
}
}  // namespace own

namespace {

using cases::kUsualPoint;

/// The choices that a case makes are the bits of this number. The first is the size: for loops, or for the library.
unsigned choices = 0;
bool bit(int i) { return (choices >> i & 1U) != 0; }
int size() { return bit(0) ? 28 : 4; }
int order() { return bit(1) ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR; }
char part() { return bit(2) ? 'L' : 'U'; }

void expect_for_each_choice(const cases::Derivatives& f, int bits) {
  for (choices = 0; choices < 1U << bits; ++choices) {
    SCOPED_TRACE(choices);
    cases::expect_differences(f, kUsualPoint, 1e-5, 1e-6);
  }
}

/// Its leading dimension is one more than size().
std::vector<double> square(const double* x, int salt, double diagonal = 0) {
  std::vector<double> a;
  for (int j = 0; j <= size(); ++j)
    for (int i = 0; i <= size(); ++i) a.push_back(cases::element(x, i + salt, j) + (i == j ? diagonal : 0));
  return a;
}

double weigh(const std::vector<double>& values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * std::cos(static_cast<double>(i));
  return sum;
}

CASE_WITH(blas, expect_for_each_choice(f, 2)) {
  int n = size(), ld = n + 1, two = 2, one = 1;
  char plain = 'n', turn = bit(1) ? 'T' : 'N';
  auto a = square(x, 0), c = square(x, 1);
  double alpha = x[0], beta = x[1];
  own::dgemm_(&turn, &plain, &n, &n, &n, &alpha, a.data(), &ld, a.data(), &ld, &beta, c.data(), &ld);
  own::dscal_(&n, &alpha, c.data(), &two);
  float constants[] = {1, 2};
  return weigh(c) * own::sdot_(&two, constants, &one, constants, &one);
}

CASE_WITH(lu, expect_for_each_choice(f, 3)) {
  const int n = size(), ld = n + 1;
  auto a = square(x, 0), b = square(x, 1), tall = square(x, 2);
  std::vector<int> swaps(n);
  double sum = LAPACKE_dgetrf(order(), n, 3, tall.data(), ld, swaps.data());
  sum += LAPACKE_dgesv(order(), n, n - 1, a.data(), ld, swaps.data(), b.data(), ld);
  sum += LAPACKE_dgetrs(order(), bit(2) ? 'T' : 'N', n, 1, a.data(), ld, swaps.data(), b.data(), ld) + weigh(a);
  sum += LAPACKE_dgetri(order(), n, a.data(), ld, swaps.data());
  return sum + weigh(a) + weigh(b) + weigh(tall) + swaps[1];
}

CASE_WITH(cholesky, expect_for_each_choice(f, 3)) {
  const int n = size(), ld = n + 1;
  auto a = square(x, 0, n), b = square(x, 1);
  double sum = LAPACKE_dposv(order(), part(), n, n - 1, a.data(), ld, b.data(), ld);
  sum += LAPACKE_dtrtrs(order(), part(), 'T', 'N', n, 2, a.data(), ld, b.data(), ld);
  return sum + weigh(a) + weigh(b);
}

CASE_WITH(tridiagonal, expect_for_each_choice(f, 2)) {
  const int n = size(), ld = n + 1;
  auto a = square(x, 0), b = square(x, 1);
  const int info = LAPACKE_dgtsv(order(), n, 2, a.data(), &a[ld], &a[2 * ld], b.data(), ld);
  return info + weigh(a) + weigh(b);
}

// Only the solution is used, so nothing is pulled back through the factors.
CASE_WITH(solutions_alone, expect_for_each_choice(f, 3)) {
  const int n = size(), ld = n + 1;
  auto a = square(x, 0), definite = square(x, 2, n), b = square(x, 1);
  std::vector<int> swaps(n);
  LAPACKE_dgesv(order(), n, 1, a.data(), ld, swaps.data(), b.data(), ld);
  LAPACKE_dposv(order(), part(), n, 1, definite.data(), ld, b.data(), ld);
  return weigh(b);
}

CASE_WITH(inverses_and_norms, expect_for_each_choice(f, 3)) {
  const int n = size(), ld = n + 1;
  auto a = square(x, 0, n);
  double sum = LAPACKE_dpotri(order(), part(), n, a.data(), ld) + 100 * weigh(a);
  a = square(x, 1, n);
  sum += LAPACKE_dtrtri(order(), part(), bit(1) && !bit(0) ? 'U' : 'N', n, a.data(), ld);
  for (const char kind : {'M', '1', 'I', 'F'})
    sum += LAPACKE_dlange(order(), kind, n, 3, a.data(), ld) + LAPACKE_dlansy(order(), kind, part(), n, a.data(), ld);
  return sum + weigh(a);
}

CASE_WITH(banded, expect_for_each_choice(f, 3)) {
  const int n = size(), ld = n + 1, above = bit(0) ? 3 : 0, below = bit(0) ? 2 : 1;
  auto a = square(x, 0), b = square(x, 1);
  for (double& element : a) element += 0.3;
  std::vector<int> swaps(n);
  double sum = LAPACKE_dgbsv(order(), n, below, above, 2, a.data(), ld, swaps.data(), b.data(), ld) + weigh(b);
  b = square(x, 2);
  sum += LAPACKE_dgbtrs(order(), bit(2) ? 'T' : 'N', n, below, above, 1, a.data(), ld, swaps.data(), b.data(), ld);
  return sum + weigh(a) + weigh(b) + swaps[1];
}

CASE_WITH(least_squares, expect_for_each_choice(f, 4)) {
  const int n = size(), ld = n + 1, few = n / 2;
  auto a = square(x, 0), b = square(x, 1), c = square(x, 2);
  const int info =
      LAPACKE_dgels(order(), bit(2) ? 'T' : 'N', bit(3) ? n : few, bit(3) ? few : n, 2, a.data(), ld, b.data(), ld);
  std::vector<double> taus(few);
  LAPACKE_dgeqrf(order(), n, few, c.data(), ld, taus.data());
  LAPACKE_dormqr(order(), bit(3) ? 'L' : 'R', bit(2) ? 'T' : 'N', n, n, few, c.data(), ld, taus.data(), b.data(), ld);
  LAPACKE_dorgqr(order(), n, n - 1, few, c.data(), ld, taus.data());
  return info + weigh(a) + weigh(b) + weigh(c) + weigh(taus);
}

// LAPACK makes no reflection for a column that is already triangular.
CASE_WITH(least_squares_at_zeros, cases::expect_differences(f, {0, 0, 2})) {
  double a[] = {x[2], x[0], x[1], 1, 3, x[0]}, b[] = {1, x[2], 4};
  LAPACKE_dgels(LAPACK_COL_MAJOR, 'N', 3, 2, 1, a, 3, b, 3);
  return b[0] + 2 * b[1];
}

// Tall and wide, with each job. The vectors' signs must be those of the plain call.
CASE_WITH(singular_values, expect_for_each_choice(f, 6)) {
  const int ld = size() + 1, longer = bit(0) ? 9 : 4, shorter = bit(0) ? 2 : 3;
  const int m = bit(2) ? longer : shorter, n = bit(2) ? shorter : longer;
  const unsigned job = choices >> 4U;
  auto a = square(x, 0);
  std::vector<double> values(shorter), u(a.size()), vt(a.size()), unconverged(shorter);
  const int info =
      bit(3) ? LAPACKE_dgesdd(order(), "ASON"[job], m, n, a.data(), ld, values.data(), u.data(), ld, vt.data(), ld)
             : LAPACKE_dgesvd(order(), "SONN"[job], "SSON"[job], m, n, a.data(), ld, values.data(), u.data(), ld,
                              vt.data(), ld, unconverged.data());
  const bool is_full = bit(3) && job == 0, overwrites = job == 2 || (job == 1 && !bit(3));
  // The extra vectors of a full basis are arbitrary.
  if (is_full) return info + weigh(values) + u[0] + vt[0];
  return info + weigh(values) + weigh(u) + weigh(vt) + (overwrites ? a[1] + 2 * a[ld] : 0);
}

// With a query of the workspace. The vectors' signs must be those of the plain call.
CASE_WITH(spectrum, expect_for_each_choice(f, 4)) {
  const int n = size(), ld = n + 1;
  const char used = part();
  auto a = square(x, 0);
  std::vector<double> values(n), work(1);
  if (bit(3)) {
    const int info = LAPACKE_dsyevd(order(), 'V', used, n, a.data(), ld, values.data());
    return info + weigh(values) + weigh(a);
  }
  int length = -1, info = 0;
  LAPACK_dsyev(bit(1) ? "V" : "N", &used, &n, a.data(), &ld, values.data(), work.data(), &length, &info);
  work.resize(length = static_cast<int>(work[0]));
  LAPACK_dsyev(bit(1) ? "V" : "N", &used, &n, a.data(), &ld, values.data(), work.data(), &length, &info);
  return info + weigh(values) + (bit(1) ? weigh(a) : 0);
}

double solved(const double* x) {
  const int n = 2, one = 1;
  double a[] = {x[0], x[1], x[1], x[2]}, b[] = {1, 0};
  int swaps[2], info = 0;
  double work[8];
  const int length = 8;
  if (bit(1))
    LAPACK_dgels("N", &n, &n, &one, a, &n, b, &n, work, &length, &info);
  else if (bit(0))
    LAPACK_dposv("L", &n, &one, a, &n, b, &n, &info);
  else
    LAPACK_dgesv(&n, &one, a, &n, swaps, b, &n, &info);
  return b[0] + info;
}

// It is x₂ / (x₀ x₂ - x₁²).
TEST(Lapack, HasSecondDerivativesAtZeros) {
  const double x[] = {2, 0, 1};
  for (choices = 0; choices < 3; ++choices) {
    const auto hessian = ebb::hessian<solved>(ebb::wrt(x, 3));
    EXPECT_NEAR(hessian(0, 0), 0.25, 1e-14);
    EXPECT_NEAR(hessian(1, 1), 0.5, 1e-14);
  }
}

TEST(Lapack, GivesNanAfterAFailure) {
  for (choices = 0; choices < 2; ++choices) cases::expect_undefined(cases::derivatives_of<solved>(), {1, 1, 1});
  cases::expect_undefined(cases::derivatives_of<solved>(), {1, 0, 0});
}

}  // namespace
