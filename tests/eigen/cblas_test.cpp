// The routines of CBLAS, with each layout, transposition and stride, in loops and as rules.
// libraries: -lopenblas
#include <cblas.h>

#include "cases.h"

namespace {

using cases::expect_differences;
using cases::kUsualPoint;

template <class T = double>
std::vector<T> filled(const double* x, int count, int salt) {
  std::vector<T> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(cases::element(x, i, salt)));
  return values;
}

template <class T>
double weigh(const std::vector<T>& values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * std::cos(static_cast<double>(i));
  return sum;
}

/// The choices that a case makes are the bits of this number.
unsigned choices = 0;
bool bit(int i) { return (choices >> i & 1U) != 0; }
auto order() { return bit(0) ? CblasRowMajor : CblasColMajor; }
auto transposition(int i) { return bit(i) ? CblasTrans : CblasNoTrans; }
int stride(int i) { return bit(i) ? -2 : 3; }

void expect_for_each_choice(const cases::Derivatives& f, int bits) {
  for (choices = 0; choices < 1U << bits; ++choices) {
    SCOPED_TRACE(choices);
    expect_differences(f, kUsualPoint);
  }
}

CASE_WITH(vectors, expect_for_each_choice(f, 2)) {
  auto a = filled(x, 15, 0);
  auto b = filled(x, 15, 1);
  cblas_daxpy(5, x[1], a.data(), stride(0), b.data(), stride(1));
  cblas_dscal(7, x[2], a.data(), 2);
  cblas_dswap(2, a.data(), stride(1), b.data(), 1);
  cblas_dcopy(2, x, 1, b.data() + 9, stride(0));
  return cblas_ddot(5, a.data(), stride(1), b.data(), stride(0)) + cblas_dnrm2(7, b.data(), 2) +
         cblas_dasum(15, a.data(), 1) + weigh(b);
}

CASE_WITH(norm_of_huge_vector, cases::expect_gradient(f, {3e200, 4e200}, {0.6, 0.8}, 1e-14)) {
  return cblas_dnrm2(2, x, 1);
}

CASE_WITH(matrix_and_vectors, expect_for_each_choice(f, 5)) {
  auto a = filled(x, 30, 0);
  const auto v = filled(x, 12, 1);
  auto y = filled(x, 12, 2);
  cblas_dger(order(), 3, 4, x[0], v.data(), stride(2), y.data(), stride(3), a.data(), 5);
  cblas_dgemv(order(), transposition(1), 3, 4, x[1], a.data(), 5, v.data(), stride(2), x[2], y.data(), stride(3));
  for (int i = 0; i < 4; ++i) a[6 * i] += 4;
  cblas_dtrsv(order(), bit(4) ? CblasLower : CblasUpper, transposition(1), CblasNonUnit, 4, a.data(), 5, y.data(), 3);
  return weigh(y);
}

CASE_WITH(product, expect_for_each_choice(f, 4)) {
  const int n = bit(3) ? 22 : 3;
  const int ld = n + 4;
  auto c = filled(x, ld * ld, 2);
  cblas_dgemm(order(), transposition(1), transposition(2), n, n + 1, n + 2, x[0], filled(x, ld * ld, 0).data(), ld,
              filled(x, ld * ld, 1).data(), ld, x[1], c.data(), ld);
  return weigh(c);
}

CASE_WITH(solve, expect_for_each_choice(f, 6)) {
  const int n = bit(5) ? 35 : 3;
  const int ld = n + 2;
  auto a = filled(x, ld * ld, 0);
  cblas_dscal(ld * ld, 0.2, a.data(), 1);
  for (int i = 0; i < ld; ++i) a[i * (ld + 1)] += 2;
  auto b = filled(x, ld * ld, 1);
  cblas_dtrsm(order(), bit(2) ? CblasLeft : CblasRight, bit(3) ? CblasLower : CblasUpper, transposition(1),
              bit(4) ? CblasUnit : CblasNonUnit, n, n + 1, x[2], a.data(), ld, b.data(), ld);
  return weigh(b);
}

CASE_WITH(symmetric_and_triangular, expect_for_each_choice(f, 6)) {
  const int n = bit(5) ? 14 : 3;
  const int ld = n + 2;
  const auto side = bit(2) ? CblasLeft : CblasRight;
  const auto part = bit(3) ? CblasLower : CblasUpper;
  const auto diagonal = bit(4) ? CblasUnit : CblasNonUnit;
  const auto a = filled(x, ld * ld, 0);
  auto b = filled(x, ld * ld, 1);
  auto c = filled(x, ld * ld, 2);
  cblas_dtrmm(order(), side, part, transposition(1), diagonal, n, n + 1, x[0], a.data(), ld, b.data(), ld);
  cblas_dsymm(order(), side, part, n + 1, n, x[1], a.data(), ld, b.data(), ld, x[2], c.data(), ld);
  cblas_dsyrk(order(), part, transposition(1), n, n + 1, x[0] - kUsualPoint[0], b.data(), ld, x[1], c.data(), ld);
  cblas_dsymv(order(), part, n, x[2], c.data(), ld, a.data(), stride(4), x[0], b.data(), stride(2));
  cblas_dtrmv(order(), part, transposition(1), diagonal, n, a.data(), ld, b.data(), stride(2));
  return weigh(b) + weigh(c);
}

// BLAS skips the work for a factor of zero, and does not read a result that it is to overwrite.
CASE_WITH(zero_factors, expect_differences(f, {0, 0, 1.5})) {
  const auto a = filled(x, 4, 0);
  auto c = filled(x, 4, 1);
  std::vector<double> y(2, std::nan(""));
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, x[0], a.data(), 2, a.data(), 2, x[1], c.data(), 2);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, a.data(), 2, x + 1, 1, 0, y.data(), 1);
  return weigh(c) + weigh(y);
}

// Each routine, with this alpha, on operands that are 2 by 2. The result is scaled by `beta` where it can be.
void run_routine(double alpha, const double* a, const double* b, double beta, double* c) {
  const auto rows = CblasRowMajor;
  const auto plain = CblasNoTrans;
  if (choices == 0) cblas_daxpy(4, alpha, a, 1, c, 1);
  if (choices == 1) cblas_dgemv(rows, plain, 2, 2, alpha, a, 2, b, 1, beta, c, 1);
  if (choices == 2) cblas_dger(rows, 2, 2, alpha, a, 1, b, 1, c, 2);
  if (choices == 3) cblas_dgemm(rows, plain, plain, 2, 2, 2, alpha, a, 2, b, 2, beta, c, 2);
  if (choices == 4) cblas_dtrsm(rows, CblasLeft, CblasLower, plain, CblasNonUnit, 2, 2, alpha, a, 2, c, 2);
  if (choices == 5) cblas_dscal(4, alpha, c, 1);
}

double zero = 0;
const double kOnes[] = {1, 1, 1, 1};
const double kUnset[] = {NAN, INFINITY, NAN, NAN};

/// Some of OpenBLAS's kernels read the operands all the same, so the plain function is given good ones.
template <auto F>
cases::Derivatives with_bad_operands() {
  constexpr auto good = +[](const double* x) { return F(x, false); };
  return {good, [](const double* x, double* dx, std::size_t n) { return ebb::reverse<F>(ebb::active(x, dx, n), true); },
          [](const double* x, double* dx, std::size_t n) { return ebb::forward<F>(ebb::active(x, dx, n), true); }};
}

double constant_alpha_of_zero(const double* x, bool is_bad) {
  auto c = filled(x, 4, 0);
  const std::vector<double> too_short(is_bad ? 1 : 4, x[0]);
  run_routine(0, is_bad ? kUnset : kOnes, too_short.data(), x[1], c.data());
  run_routine(zero, is_bad ? nullptr : kOnes, is_bad ? nullptr : kOnes, 2, c.data());
  return weigh(c) + x[2];
}

TEST(Cblas, ReadsNoOperandsWhereAlphaIsZero) { expect_for_each_choice(with_bad_operands<constant_alpha_of_zero>(), 3); }

CASE_WITH(active_alpha_of_zero, expect_for_each_choice(f, 3)) {
  auto c = filled(x, 4, 0);
  run_routine(x[0] - kUsualPoint[0], filled(x, 4, 1).data(), filled(x, 4, 2).data(), x[1], c.data());
  return weigh(c);
}

double unset_operands(const double* x, bool is_bad) {
  auto c = filled(x, 4, 0);
  run_routine(x[0], is_bad ? kUnset : kOnes, is_bad ? kUnset : kOnes, x[1], c.data());
  return weigh(c);
}

TEST(Cblas, HasAValueButNoDerivativeWhereAnActiveZeroMultipliesNaN) {
  for (choices = 0; choices < 5; ++choices)
    cases::expect_undefined(with_bad_operands<unset_operands>(), {0, -0.4, 1.3});
}

double product_and_solve(double alpha, double t) {
  const double a[] = {t, 0, 1, t};
  double c[] = {1, 1, 1, 1};
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, alpha, a, 2, a, 2, 1, c, 2);
  cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 2, 2, alpha, a, 2, c, 2);
  return c[0];  // alpha (1 + alpha t^2) / t
}

TEST(Cblas, HasSecondDerivativesAtAnAlphaOfZero) {
  const auto hessian = ebb::hessian<product_and_solve>(0.0, 2.0);
  EXPECT_EQ(hessian(0, 0), 4);
  EXPECT_EQ(hessian(0, 1), -0.25);
  EXPECT_EQ(hessian(1, 0), -0.25);
  EXPECT_EQ(hessian(1, 1), 0);
}

double cleared(double t) {
  double x[] = {t * NAN, t};
  cblas_dscal(2, 0, x, 1);
  return x[0] + t;
}

TEST(Cblas, ScalesByZeroAsTheLibraryDoes) {
  EXPECT_EQ(std::isnan(ebb::value_and_gradient<cleared>(1.0).first), std::isnan(cleared(1)));
}

CASE_WITH(single_precision, expect_differences(f, kUsualPoint, 1e-2, 1e-3)) {
  const auto a = filled<float>(x, 400, 0);
  std::vector<float> c(400);
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, 20, 20, 20, 1, a.data(), 20, a.data(), 20, 0, c.data(), 20);
  return cblas_snrm2(400, c.data(), 1) + cblas_sdot(400, a.data(), 1, c.data(), 1);
}

double with_short_stride(const double* x) {
  double y[2] = {};
  cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, x, x[0] > 0 ? 1 : 2, x, 1, 0, y, 1);
  return y[0];
}

TEST(Cblas, RefusesAStrideThatIsTooSmall) {
  std::vector<double> dx(3);
  EXPECT_THROW(ebb::reverse<with_short_stride>(ebb::active(kUsualPoint.data(), dx.data(), 3)), std::invalid_argument);
  EXPECT_EQ(dx, std::vector<double>(3));
}

}  // namespace
