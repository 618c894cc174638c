// FFTW's transforms, with plans that are made before the derivative and within it.
// libraries: -lfftw3 -lfftw3f
#include <fftw3.h>

#include "../eigen/cases.h"

namespace {

using cases::kUsualPoint;

constexpr int kRoom = 400;
double* input = nullptr;
double* output = nullptr;
fftw_plan plan = nullptr;
int written = 0;  ///< How many reals of the output are defined.

fftw_complex* complex(double* reals) { return reinterpret_cast<fftw_complex*>(reals); }

template <class T>
void fill(T* values, int count, const double* x) {
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(cases::element(x, i, 1));
}

template <class T>
double weigh(const T* values, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += std::sin(0.1 * values[i] + i);
  return sum;
}

double planned_before(const double* x) {
  fill(output, kRoom, x);
  fill(input, kRoom, x);
  fftw_execute(plan);
  return weigh(output, written);
}

class Fftw : public testing::Test {
 protected:
  void SetUp() override {
    input = fftw_alloc_real(2 * kRoom);
    output = input + kRoom;
  }
  void TearDown() override { fftw_free(input); }

  static void expect_right(fftw_plan made, int count = kRoom) {
    ASSERT_NE(made, nullptr);
    plan = made;
    written = count;
    cases::expect_differences(cases::derivatives_of<planned_before>(), kUsualPoint, 1e-4, 1e-7);
    fftw_destroy_plan(made);
  }
};

TEST_F(Fftw, Complex) {
  for (const bool in_place : {false, true}) {
    if (in_place) output = input;
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD}) {
      for (const int n : {1, 7, 16})
        expect_right(fftw_plan_dft_1d(n, complex(input), complex(output), sign, FFTW_ESTIMATE));
      expect_right(fftw_plan_dft_3d(3, 1, 4, complex(input), complex(output), sign, FFTW_MEASURE | FFTW_UNALIGNED));
    }
  }
}

TEST_F(Fftw, BetweenRealsAndComplexNumbers) {
  for (const bool in_place : {false, true}) {
    if (in_place) output = input;
    for (const int rows : {1, 3, 4}) {
      for (const int n : {1, 2, 5, 6}) {
        SCOPED_TRACE(std::to_string(rows) + " by " + std::to_string(n));
        expect_right(fftw_plan_dft_r2c_2d(rows, n, input, complex(output), FFTW_ESTIMATE));
        // In place, the padding is undefined.
        expect_right(fftw_plan_dft_c2r_2d(rows, n, complex(input), output, FFTW_ESTIMATE), in_place ? n : kRoom);
      }
    }
  }
}

TEST_F(Fftw, EveryRealKind) {
  for (int first = FFTW_R2HC; first <= FFTW_RODFT11; ++first) {
    SCOPED_TRACE(first);
    const auto kind = static_cast<fftw_r2r_kind>(first), other = static_cast<fftw_r2r_kind>((first + 4) % 11);
    for (const int n : {kind == FFTW_REDFT00 ? 3 : 1, 2, 5, 8})
      expect_right(fftw_plan_r2r_1d(n, input, output, kind, FFTW_ESTIMATE));
    expect_right(fftw_plan_r2r_2d(4, 5, input, output, kind, other, FFTW_ESTIMATE));
  }
}

TEST_F(Fftw, BatchesAndStrides) {
  const int n = 6;
  expect_right(fftw_plan_many_dft_r2c(1, &n, 3, input, nullptr, 3, 1, complex(output), nullptr, 2, 11, FFTW_ESTIMATE));
  const fftw_iodim backwards{5, -2, 3}, batch{2, 20, 1};
  expect_right(fftw_plan_guru_dft(1, &backwards, 1, &batch, complex(input) + 10, complex(output), 1, FFTW_ESTIMATE));
}

TEST_F(Fftw, RefusesSplitArrays) {
  const fftw_iodim size{4, 1, 1};
  plan = fftw_plan_guru_split_dft(1, &size, 0, nullptr, input, input + 8, output, output + 8, FFTW_ESTIMATE);
  double gradient[3] = {};
  EXPECT_THROW(cases::derivatives_of<planned_before>().reverse(kUsualPoint.data(), gradient, 3), std::invalid_argument);
  fftw_destroy_plan(plan);
}

double first_of_transform(const double* /*x*/, fftw_plan of_x) {
  fftw_execute(of_x);
  return output[0];
}

// The function reaches its argument only through the plan.
TEST_F(Fftw, FindsAnArgumentInAPlan) {
  fill(input, 3, kUsualPoint.data());
  double gradient[3] = {};
  const auto differentiate = [&](double* to) {
    plan = fftw_plan_r2r_1d(3, input, to, FFTW_R2HC, FFTW_ESTIMATE);
    const std::shared_ptr<fftw_plan_s> owner(plan, fftw_destroy_plan);
    ebb::reverse<first_of_transform>(ebb::active(input, gradient, 3), plan);
  };
  differentiate(output);
  EXPECT_EQ(gradient[2], 1);
  EXPECT_THROW(differentiate(input), std::invalid_argument);
}

// The plans are gone before the reverse sweep starts.
CASE(planned_within) {
  const int n = 12;
  std::vector<double> signal(n);
  fftw_complex* spectrum = fftw_alloc_complex(n / 2 + 1);
  fftw_plan there = fftw_plan_dft_r2c_1d(n, signal.data(), spectrum, FFTW_MEASURE);
  fftw_plan back = fftw_plan_dft_c2r_1d(n, spectrum, signal.data(), FFTW_ESTIMATE);
  fill(signal.data(), n, x);
  for (int step = 0; step < 2; ++step) {
    fftw_execute(there);
    for (int k = 0; k <= n / 2; ++k) spectrum[k][0] *= std::exp(-x[0] * k - 0.01 * spectrum[k][1]);
    fftw_execute(back);
  }
  fftw_destroy_plan(there);
  fftw_destroy_plan(back);
  fftw_free(spectrum);
  return weigh(signal.data(), n);
}

double planned_along(double t) {
  const double x[] = {t, 0.3 * t * t, 1};
  return planned_within(x);
}

TEST_F(Fftw, HasSecondDerivatives) {
  const double step = 1e-5;
  const double expected =
      (ebb::gradient<planned_along>(0.5 + step) - ebb::gradient<planned_along>(0.5 - step)) / (2 * step);
  EXPECT_NEAR(ebb::hessian<planned_along>(0.5)(0, 0), expected, 1e-6 * std::abs(expected));
}

fftwf_plan single_plan = nullptr;

double on_new_arrays(const double* x) {
  std::vector<float> values(8);
  fill(values.data(), 8, x);
  fftwf_execute_r2r(single_plan, values.data(), values.data());
  return weigh(values.data(), 8);
}

TEST_F(Fftw, NewArraysInSinglePrecision) {
  float other[8];
  single_plan = fftwf_plan_r2r_1d(8, other, other, FFTW_REDFT10, FFTW_ESTIMATE | FFTW_UNALIGNED);
  cases::expect_differences(cases::derivatives_of<on_new_arrays>(), kUsualPoint, 1e-2, 1e-3);
  fftwf_destroy_plan(single_plan);
}

}  // namespace
