// Where a derivative meets objects and state that plain code has made, or goes on to use.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <exception>
#include <functional>
#include <memory>
#include <new>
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

template <auto Function>
void expect_slope(double x, double slope) {
  EXPECT_EQ(ebb::gradient<Function>(x), slope);
  EXPECT_EQ(ebb::forward<Function>(ebb::active(x, 1.0)), std::pair(Function(x), slope));
}

double catches_a_look_alike(double x) {
  try {
    throw std::logic_error("ebb: the tide is out");
  } catch (const std::exception&) {
    return 2 * x;
  }
}

double square_less(double x, double square) { return x * x - square; }

double catches_a_bad_root(double guess) {
  try {
    return ebb::implicit<square_less>(guess, 4 + (guess - ebb::without_derivative(guess)));
  } catch (...) {
    return 0;
  }
}

TEST(Exceptions, EbbsOwnAreKnownByType) {
  expect_slope<catches_a_look_alike>(1, 2);
  EXPECT_THROW(ebb::gradient<catches_a_bad_root>(0.0), ebb::DerivativeError);
}

TEST(Implicit, TakesALooseRootAndRefusesAFalseOne) {
  EXPECT_NEAR(ebb::gradient<catches_a_bad_root>(2.05), 0.25, 0.01);
  EXPECT_THROW(ebb::gradient<catches_a_bad_root>(3.0), std::domain_error);
}

int g_alive = 0;
int g_rollbacks = 0;

struct Guard {
  Guard() { ++g_alive; }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() {
    --g_alive;
    g_rollbacks += std::uncaught_exceptions();
  }
};

double guarded(double x) {
  try {
    const Guard outer;
    if (x < 0) throw std::runtime_error("negative");
    const std::vector<double> copies(3, x);
    const Guard inner;
    return first(copies.data());
  } catch (...) {
    return x * g_rollbacks;
  }
}

TEST(Exceptions, DestroyWhatTheTryBlockHolds) {
  EXPECT_EQ(ebb::gradient<guarded>(-1.0), 1);
  EXPECT_THROW(ebb::gradient<guarded>(1.0), std::logic_error);
  EXPECT_EQ(g_alive, 0);
  EXPECT_EQ(std::uncaught_exceptions(), 0);
}

void* scarce(std::size_t bytes) { return bytes < 1000 ? std::malloc(bytes) : throw std::bad_alloc(); }

double falls_back(double x) {
  try {
    const Guard guard;
    auto* table = static_cast<double*>(ebb::detail::allocate_with<scarce>(8 * static_cast<std::size_t>(x)));
    table[0] = x * x;
    const double result = table[0];
    std::free(table);
    return result;
  } catch (const std::bad_alloc&) {
    return 3 * x;
  }
}

TEST(Exceptions, FromAnAllocationAreCaught) {
  expect_slope<falls_back>(2, 4);
  expect_slope<falls_back>(500, 3);
  EXPECT_EQ(g_alive, 0);
}

int code_of_current() {
  try {
    throw;
  } catch (const std::range_error&) {
    return 2;
  } catch (int code) {
    return code;
  }
}

int g_logged = 0;

void fail(double x) {
  try {
    if (x > 0) throw std::range_error("positive");
    throw 5;
  } catch (...) {
    g_logged = code_of_current();
    throw;
  }
}

double translates(double x) {
  std::exception_ptr kept;
  double sum = 0;
  try {
    fail(x);
  } catch (...) {
    kept = std::current_exception();
    sum += x * code_of_current();
  }
  try {
    std::rethrow_exception(kept);
  } catch (...) {
    return sum + x * (10 * code_of_current() + 100 * g_logged);
  }
}

TEST(Exceptions, AreCurrentInWhatAHandlerCalls) {
  expect_slope<translates>(1, 222);
  try {
    throw 7;
  } catch (...) {
    expect_slope<translates>(-1, 555);
    EXPECT_EQ(code_of_current(), 7);
  }
  EXPECT_FALSE(std::current_exception());
}

// Throws before it writes if x[0] is zero, and after if it is negative.
void double_in_place(double* x) {
  if (x[0] == 0) throw std::range_error("zero");
  x[0] *= 2;
  if (x[0] < 0) throw std::range_error("negative");
}

[[derivative_of(double_in_place)]] auto double_in_place_derivative(double* x) {
  const auto dx = ebb::updates(x, 1);
  double_in_place(x);
  return ebb::with_pullback([dx] { dx[0] *= 2; });
}

template <class Caught>
double doubles_if_it_can(double x) {
  try {
    double_in_place(&x);
  } catch (const Caught&) {
    return 5 * x;
  }
  return x;
}

TEST(Exceptions, FromARuleThatWritesAreCaughtUnlessItHasWritten) {
  expect_slope<doubles_if_it_can<std::range_error>>(1, 2);
  expect_slope<doubles_if_it_can<std::range_error>>(0, 5);
  EXPECT_THROW(ebb::gradient<doubles_if_it_can<std::range_error>>(-1.0), ebb::DerivativeError);
  EXPECT_THROW(ebb::gradient<doubles_if_it_can<int>>(-1.0), std::range_error);
}

double checked(double x) { return x > 0 ? x * x : throw std::range_error("not positive"); }
double promises(double x) noexcept { return checked(x); }

double trusts(double x) {
  try {
    return promises(x);
  } catch (...) {
    return x;
  }
}

TEST(Exceptions, EndTheProgramWhereTheyLeaveANoexceptFunction) {
  EXPECT_EQ(ebb::gradient<trusts>(2.0), 4);
  EXPECT_DEATH(ebb::gradient<trusts>(-2.0), "not positive");
}

double imaginary_part_of_cube(double re, double im) { return std::pow(std::complex<double>(re, im), 3.0).imag(); }
float imaginary_part_of_root(float re, float im) { return std::sqrt(std::complex<float>(re, im)).imag(); }

TEST(Complex, HasADerivativeAcrossTheRealAxis) {
  EXPECT_DOUBLE_EQ(std::get<1>(ebb::gradient<imaginary_part_of_cube>(2.0, 0.0)), 12);
  EXPECT_FLOAT_EQ(std::get<1>(ebb::gradient<imaginary_part_of_root>(4.0F, 0.0F)), 0.25F);
}

}  // namespace
