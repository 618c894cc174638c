// Where a derivative meets objects and state that plain code has made, or goes on to use.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

int g_tables_built = 0;

int next_ticket() {
  static std::vector<int> issued(++g_tables_built);
  issued.push_back(0);
  return static_cast<int>(issued.size()) - 1;
}

double ticketed(double x) {
  static int calls = 0;
  return x * (next_ticket() + 100 * ++calls);
}

TEST(Statics, AreSharedWithThePlainFunctionAndInitialisedOnce) {
  EXPECT_EQ(ebb::gradient<ticketed>(1.0), 101);
  EXPECT_EQ(ticketed(1), 202);
  EXPECT_EQ(ebb::gradient<ticketed>(1.0), 303);
  EXPECT_EQ(g_tables_built, 1);
}

struct Curve {
  virtual ~Curve() = default;
  virtual double at(double x) const = 0;
};

struct Parabola : Curve {
  explicit Parabola(double k) : factor(k) {}
  double at(double x) const override { return factor * x * x; }
  double factor;
};

double replace_curve(std::unique_ptr<Curve>& curve, double x) {
  const double before = curve->at(x);
  curve = std::make_unique<Parabola>(x);
  return before + curve->at(2);
}

TEST(VirtualCalls, ObjectsPassBetweenPlainCodeAndTheDerivative) {
  std::unique_ptr<Curve> curve = std::make_unique<Parabola>(5);
  const double x = 3;
  double dx = 0;
  EXPECT_EQ(ebb::reverse<replace_curve>(curve, ebb::active(x, dx)), 57);
  EXPECT_EQ(dx, 34);
  EXPECT_EQ(curve->at(10), 300);
  EXPECT_NE(dynamic_cast<Parabola*>(curve.get()), nullptr);
}

struct Cubic {
  double operator()(double x) const { return factor * x * x * x; }
  double factor;
};

double apply(const std::function<double(double)>& f, double x) { return f(x); }

TEST(StdFunction, MayBeMadeByPlainCode) {
  const std::function<double(double)> f = Cubic{2};
  EXPECT_EQ(ebb::gradient<apply>(f, ebb::wrt(3.0)), 54);
}

double catches_only_range_errors(double x) {
  const std::vector<double> held(4, x);
  try {
    if (x < 0) throw std::domain_error("negative");
    if (x > 1) throw std::range_error("large");
  } catch (const std::range_error&) {
    return held[0] * x;
  }
  return x;
}

TEST(Exceptions, OneThatNoHandlerMatchesPassesThrough) {
  EXPECT_THROW(ebb::gradient<catches_only_range_errors>(-1.0), std::domain_error);
  EXPECT_EQ(ebb::gradient<catches_only_range_errors>(0.5), 1);
  EXPECT_EQ(ebb::value_with_pullback<catches_only_range_errors>(3.0).second(1.0), 6);
}

double root(double x) { return x >= 0 ? std::sqrt(x) : throw std::domain_error("negative"); }

[[derivative_of(root)]] auto root_derivative(double x) {
  const double value = root(x);
  return ebb::with_pullback(value, [value](double v) { return v / (2 * value); });
}

double root_or_cube(double x) {
  try {
    const std::vector<double> held(4, x);
    return root(held[1]) * held[2];
  } catch (const std::domain_error&) {
    return x * x * x;
  }
}

TEST(Exceptions, FromARuleAreCaught) {
  EXPECT_EQ(ebb::gradient<root_or_cube>(4.0), 3);
  EXPECT_EQ(ebb::gradient<root_or_cube>(-2.0), 12);
  EXPECT_EQ(ebb::forward<root_or_cube>(ebb::active(-2.0, 1.0)).second, 12);
}

double first(const double* x) { return x[0]; }

[[derivative_of(first)]] auto first_without_its_range(const double* x) {
  return ebb::with_pullback(first(x), [](double /*v*/) {});
}

double catches_everything(double x) {
  try {
    return first(&x);
  } catch (...) {
    return 0;
  }
}

TEST(Exceptions, EbbsOwnAreNotCaught) { EXPECT_THROW(ebb::gradient<catches_everything>(1.0), std::logic_error); }

double imaginary_part_of_cube(double re, double im) { return std::pow(std::complex<double>(re, im), 3.0).imag(); }
float imaginary_part_of_root(float re, float im) { return std::sqrt(std::complex<float>(re, im)).imag(); }

TEST(Complex, HasADerivativeAcrossTheRealAxis) {
  EXPECT_DOUBLE_EQ(std::get<1>(ebb::gradient<imaginary_part_of_cube>(2.0, 0.0)), 12);
  EXPECT_FLOAT_EQ(std::get<1>(ebb::gradient<imaginary_part_of_root>(4.0F, 0.0F)), 0.25F);
}

}  // namespace
