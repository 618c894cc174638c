// Derivatives at the points where a program takes a short cut, or has a kink that cancels.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>
#include <vector>

namespace {

using Point = std::vector<double>;

template <auto F>
void expect_gradient(const Point& at, const Point& expected) {
  Point gradient(at.size());
  const double value = ebb::reverse<F>(ebb::active(at.data(), gradient.data(), at.size()));
  EXPECT_NEAR(value, F(at.data()), 1e-14);
  for (std::size_t i = 0; i < at.size(); ++i) {
    Point direction(at.size());
    direction[i] = 1;
    EXPECT_NEAR(gradient[i], expected[i], 1e-8) << "in reverse, of element " << i;
    EXPECT_NEAR(ebb::forward<F>(ebb::active(at.data(), direction.data(), at.size())).second, expected[i], 1e-8)
        << "forward, of element " << i;
  }
}

template <auto F>
void expect_lost(const Point& at, const char* line) {
  for (const bool is_forward : {false, true}) {
    Point shadow(at.size());
    shadow[0] = is_forward ? 1 : 0;
    try {
      if (is_forward)
        (void)ebb::forward<F>(ebb::active(at.data(), shadow.data(), at.size()));
      else
        (void)ebb::reverse<F>(ebb::active(at.data(), shadow.data(), at.size()));
      ADD_FAILURE() << "nothing was thrown " << (is_forward ? "forward" : "in reverse");
    } catch (const ebb::LostDerivative& error) {
      EXPECT_NE(std::string(error.what()).find(line), std::string::npos) << error.what();
    }
  }
}

int two = 2;  // So that loops stay loops.

// ---- Short cuts ----

double sparse_layer(const double* w) {
  std::vector<double> y(two, 1.0);
  for (int j = 0; j < two; ++j) {
    if (w[j] == 0) continue;
    for (int i = 0; i < two; ++i) y[i] += w[j] * (3 + i + 2 * j);
  }
  return y[0] + 10 * y[1];
}

double early_returns(const double* x) {
  if (x[0] == 1) return x[1];
  if (x[0] == 0 || x[1] == 0) return 0;
  return x[0] * x[0] * x[1];
}

double product_until_zero(const double* x) {
  double product = 1;
  for (int i = 0; i <= two; ++i) {
    if (x[i] == 0) return 0;
    product *= x[i];
  }
  return product;
}

double blend(const double* x) { return x[2] == 1 ? x[1] : x[0] + x[2] * (x[1] - x[0]); }

double scale_or_clear(const double* x) {
  std::vector<double> y{x[1], 5};
  for (int i = 0; i < two; ++i) {
    if (x[0] == 0)
      y[i] = 0;
    else
      y[i] *= x[0];
  }
  return y[0] + y[1];
}

Point shifted(const Point& from, double by) {
  if (by == 0) return from;
  Point to(from.size());
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[i] + by;
  return to;
}
double in_a_new_array(const double* x) {
  const Point y = shifted(Point(two, 3.0), x[0]);
  return y[0] * y[1];
}

double trimmed_polynomial(const double* c) {
  int degree = two;
  while (degree > 0 && c[degree] == 0) --degree;
  double sum = 0;
  for (int i = degree; i >= 0; --i) sum = 2 * sum + c[i];
  return sum;
}

double unless_all_zero(const double* x) {
  return std::all_of(x, x + two, [](double each) { return each == 0; }) ? 1 : std::exp(x[0] - 2 * x[1]);
}

double unless_tiny(const double* x) { return std::fabs(x[0]) > 0 ? 1 + 3 * x[0] : 1; }

double square_unless_one(const double* x) { return x[0] == 1 ? x[0] : x[0] * x[0]; }
double times_five(const double* x) { return x[0] == 0 ? 0 : x[0] == 1 ? 5 : x[0] * 5; }
double tested_twice(const double* x) {
  const double weight = x[0];
  double sum = 0;
  if (weight != 0) sum += 3 * weight;
  return weight == 0 ? sum : sum + std::sin(weight) / weight - 1;
}

TEST(ShortCuts, SkippedWorkHasItsDerivative) {
  expect_gradient<tested_twice>({0}, {3});
  expect_gradient<times_five>({0}, {5});
  expect_gradient<square_unless_one>({1}, {2});
  expect_gradient<sparse_layer>({0, 0}, {43, 65});
  expect_gradient<early_returns>({1, 3}, {6, 1});
  expect_gradient<early_returns>({2, 0}, {0, 4});
  expect_gradient<product_until_zero>({2, 0, 5}, {0, 10, 0});
  expect_gradient<blend>({0.7, 0.1, 1}, {0, 1, -0.6});
  expect_gradient<scale_or_clear>({0, 2}, {7, 0});
  expect_gradient<in_a_new_array>({0}, {6});
  expect_gradient<trimmed_polynomial>({1, 0, 0}, {1, 2, 4});
  expect_gradient<unless_all_zero>({0, 0}, {1, -2});
  expect_gradient<unless_tiny>({0}, {3});
}

double ramp_sum(const double* x) {
  double sum = 0;
  for (int i = 0; i < two; ++i) sum += (i + 1) * x[i];
  return sum;
}
double unless_none_is_set(const double* x) {
  const Point copy(x, x + two);
  return std::any_of(copy.begin(), copy.end(), [](double each) { return each != 0; }) ? ramp_sum(copy.data()) : 0;
}
double by_a_flag(const double* x) {
  bool is_clear = true;
  for (int row = 0; row < two; ++row)
    for (int i = 0; i < two; ++i)
      if (x[row * two + i] != 0) is_clear = false;
  return is_clear ? 0 : ramp_sum(x) + 10 * ramp_sum(x + two);
}
double by_a_count(const double* x) {
  int count = 0;
  for (int i = 0; i < two; ++i) count += static_cast<int>(x[i] != 0);
  return count > 0 ? ramp_sum(x) : 0;
}

TEST(ShortCuts, OneMayBeForAWholeArray) {
  expect_gradient<unless_none_is_set>({0, 0}, {1, 2});
  expect_gradient<by_a_flag>({0, 0, 0, 0}, {1, 2, 10, 20});
  expect_gradient<by_a_count>({0, 0}, {1, 2});
}

int sign_of(double x) { return static_cast<int>(0 < x) - static_cast<int>(x < 0); }
double signed_log(const double* x) { return sign_of(x[0]) * x[1] * std::log1p(std::abs(x[0])); }
double signed_decay(const double* x) {
  const double sign = x[0] > 0 ? 1 : x[0] < 0 ? -1 : 0;
  return sign * (1 - std::exp(-2 * std::abs(x[0])));
}
double upwind_flux(const double* x) {
  if (x[0] > 0) return x[0] * x[1];
  if (x[0] < 0) return x[0] * x[2];
  return 0;
}
double both_halves(const double* x) { return (x[0] >= 0 ? 3 * x[0] : 0) + (x[0] <= 0 ? 3 * std::sin(x[0]) : 0); }
double friction(const double* x) { return sign_of(x[0]) * x[1] + x[0]; }

double with_one_sign(const double* x) {
  double sum = 0;
  for (int i = 1; i <= two; ++i) sum += sign_of(x[0]) * 2.0 * x[i] * std::tanh(std::abs(x[0]) * i);
  return sum;
}
double with_one_friction(const double* x) {
  double sum = 0;
  for (int i = 1; i <= two; ++i) sum += sign_of(x[0]) * x[i] + x[0];
  return sum;
}

TEST(ShortCuts, OneMayBeSpeltAsTwoTestsOfOrder) {
  expect_gradient<with_one_sign>({0, 3, 5}, {26, 0, 0});
  expect_gradient<with_one_friction>({0, 3, 0}, {2, 0, 0});
  expect_gradient<signed_log>({0, 3}, {3, 0});
  expect_gradient<signed_decay>({0}, {2});
  expect_gradient<upwind_flux>({0, 5, 5}, {5, 0, 0});
  expect_gradient<both_halves>({0}, {3});
  expect_gradient<friction>({0, 2}, {1, 0});
  expect_gradient<friction>({0, 0}, {1, 0});
}

double masked(const double* x) { return static_cast<double>(x[0] != x[2]) * x[1] * (x[0] - x[2]); }
double unless_missing(const double* x) { return static_cast<double>(x[0] != -999) * x[0] * x[1]; }

double under_one_mask(const double* x) {
  const auto mask = static_cast<double>(x[0] != 0);
  double sum = 0;
  for (int i = 1; i <= two; ++i) sum += mask * x[i] * x[0];
  return sum;
}

TEST(ShortCuts, OneMayBeAMask) {
  expect_gradient<under_one_mask>({0, 3, 5}, {8, 0, 0});
  expect_gradient<masked>({1, 4, 1}, {4, 0, -4});
  expect_gradient<unless_missing>({-999, 0}, {0, 0});
}

double guarded_root(const double* x) {
  const double length = std::sqrt(x[0] * x[0] + x[1] * x[1]);
  const double root = x[2] == 0 ? 0 : std::sqrt(x[2]);
  return (length == 0 ? 0 : 3 * length) + root + (x[2] != 0 ? x[2] * std::log(x[2]) : 0) + x[3];
}

double mean_of_present(const double* x) {
  double sum = 0;
  int count = 0;
  for (int i = 0; i < two; ++i)
    if (x[i] != 0) sum += x[i], ++count;
  return sum / count;
}

double all_but_the_best(const double* x) {
  const double best = std::max(x[0], x[1]);
  double sum = 0;
  for (int i = 0; i < two; ++i)
    if (x[i] != best) sum += x[i];
  return sum;
}

const double* absent = nullptr;
double weight_of_nothing(const double* x) { return x[0] != 0 ? x[0] * absent[1] + x[1] : x[1]; }

double normalise(const double* x) {
  double y = x[0];
  if (y != 0)
    while (std::fabs(y) < 1) y *= 2;
  return y + x[1];
}

const std::vector<double> kKnots{1, 4, 9};
double interpolate(const double* x) {
  const auto i = static_cast<std::size_t>(x[0]);
  const double rest = x[0] - static_cast<double>(i);
  return rest == 0 ? kKnots[i] : kKnots[i] + rest * (kKnots[i + 1] - kKnots[i]);
}

double without_the_test(const double* x) { return ebb::without_derivative(x[0]) != 0 ? 3 * x[0] : 0; }
double through_polar(const double* x) {
  const double radius = std::hypot(x[0], x[1]);
  return radius == 0 ? x[0] : radius * std::cos(std::atan2(x[1], x[0]));
}

TEST(ShortCuts, EqualitiesThatAreMeantStay) {
  expect_gradient<through_polar>({0, 0}, {1, 0});
  expect_gradient<guarded_root>({0, 0, 0, 1}, {0, 0, 0, 1});
  expect_gradient<mean_of_present>({0, 4}, {0, 1});
  expect_gradient<all_but_the_best>({0, -1}, {0, 1});
  expect_gradient<weight_of_nothing>({0, 2}, {0, 1});
  expect_gradient<normalise>({0, 2}, {1, 1});
  expect_gradient<without_the_test>({0}, {0});
}

double scaled_if_set(const double* x) { return x[0] == 0 ? x[1] : x[0] * x[1]; }
double scaled_late(const double* x) {
  double y = std::sin(x[1]);
  if (x[0] != 0) y = std::tanh(y * x[0]) / (1 + y * y);
  return y;
}
double scaled_in_place(const double* x) {
  std::vector<double> y(x + 1, x + 1 + two);
  if (x[0] != 0)
    for (double& element : y) element *= x[0];
  return y[0] + 2 * y[1];
}
double copied_or_scaled(const double* x) {
  std::vector<double> y(two);
  if (x[0] == 0)
    for (int i = 0; i < two; ++i) y[i] = x[1 + i];
  else
    for (int i = 0; i < two; ++i) y[i] = x[0] * x[1 + i];
  return y[0] + 2 * y[1];
}
double power_unless_one(const double* x) { return x[0] == 1 ? 3 * x[1] : 3 * std::pow(x[1], x[0]); }

TEST(ShortCuts, PathsThatAgreeByChanceAreNotOne) {
  expect_gradient<scaled_if_set>({0, 0}, {0, 1});
  expect_gradient<scaled_late>({0, 0}, {0, 1});
  expect_gradient<scaled_in_place>({0, 0, 0}, {0, 1, 2});
  expect_gradient<copied_or_scaled>({0, 0, 0}, {0, 1, 2});
  expect_gradient<power_unless_one>({1, 2}, {6 * std::log(2.0), 3});
}

TEST(ShortCuts, NothingIsReadBeyondAnArray) {
  expect_gradient<interpolate>({1}, {5});
  expect_gradient<interpolate>({2}, {0});
}

// ---- Setters and caches ----

struct Option {
  double price() {
    if (is_stale) last_price = spot * spot, is_stale = false;
    return last_price;
  }
  void set_spot(double value) {
    if (value == spot) return;
    spot = value, is_stale = true, ++version;
  }
  double spot = 3, last_price = 9;
  bool is_stale = false;
  int version = 0;
} option;

double reprice(const double* x) {
  option.set_spot(x[0]);
  return option.price();
}

double cached_by_vector(const double* x) {
  static std::vector<double> key;
  static double value;
  const std::vector<double> point(x, x + two);
  if (point != key) key = point, value = point[0] * point[0] * point[1];
  return value;
}

double sum_of_distinct(const double* x) {
  static double last;
  last = -1;
  double sum = 0;
  for (int i = 0; i <= two; ++i)
    if (x[i] != last) sum += x[i], last = x[i];
  return sum;
}

double reset(const double* x) {
  double kept = x[0];
  if (kept != 1) kept = 1;
  return kept * x[1];
}
double set_at_once(const double* x) {
  double kept[3] = {0, 0, x[0]};
  if (x[1] != kept[2]) kept[2] = x[1];
  return kept[two];
}

TEST(Keys, AnEqualValueIsSetAllTheSame) {
  expect_gradient<set_at_once>({2, 2}, {0, 1});
  expect_gradient<reset>({1, 2}, {0, 1});
  expect_gradient<reprice>({3}, {6});
  expect_gradient<cached_by_vector>({2, 3}, {12, 4});
  expect_gradient<sum_of_distinct>({2, 2, 5}, {1, 0, 1});
}

// Each does more than set its key, when an input that it holds for some steps changes.
double restarted_sum(const double* x) {
  double target = 0, sum = 0;
  for (int step = 0; step < 2 * two; ++step) {
    if (x[step / 2] != target) target = x[step / 2], sum = 0;
    sum += target;
  }
  return sum;
}
double with_previous(const double* x) {
  static double now, before;
  now = before = 0;
  for (int step = 0; step < 2 * two; ++step)
    if (x[step / 2] != now) before = now, now = x[step / 2];
  return now * before;
}
double distinct_values(const double* x) {
  std::vector<double> kept;
  double last = -1;
  for (const double value : {x[0], x[0], x[1]})
    if (value != last) last = value, kept.push_back(value);
  return static_cast<double>(kept.size()) * kept[0] * kept[1];
}

TEST(Keys, APathThatChangesTheResultIsNotForced) {
  expect_gradient<restarted_sum>({2, 3}, {0, 2});
  expect_gradient<with_previous>({2, 3}, {3, 2});
  expect_gradient<distinct_values>({2, 3}, {6, 4});
}

template <class Table>
double memoised(Table& table, double x) {
  const auto found = table.find(x);
  if (found != table.end()) return found->second;
  return table[x] = std::exp(x);
}

template <class Table>
double memoised_twice(const double* x) {
  Table table;
  return memoised(table, x[0]) + memoised(table, x[1]) + memoised(table, x[0]);
}

TEST(Keys, AHitByAnotherVariableIsLoud) {
  const double e = std::exp(1);
  expect_gradient<memoised_twice<std::map<double, double>>>({1, 0}, {2 * e, 1});
  expect_gradient<memoised_twice<std::unordered_map<double, double>>>({1, 0}, {2 * e, 1});
  expect_lost<memoised_twice<std::map<double, double>>>({1, 1}, "a cache is hit");
  expect_lost<memoised_twice<std::unordered_map<double, double>>>({1, 1}, "a cache is hit");
}

// ---- Solvers ----

double newton(const double* x) {
  double root = 2;
  for (int i = 0; i < 50; ++i) {
    const double residual = root * root - x[0];
    if (std::abs(residual) < 1e-12) return root;
    root -= residual / (2 * root);
  }
  throw std::runtime_error("no root");
}

double fixed_point(const double* x) {
  double y = 2;
  double change = 0;
  do {
    change = 0.5 * y + x[0] - y;
    y += change;
  } while (std::abs(change) > 1e-12);
  return y;
}

double until_done(const double* x) {
  double y = 0;
  for (bool done = false; !done;) {
    const double next = 0.5 * std::sin(y) + x[0];
    done = std::abs(next - y) < 1e-13;
    y = next;
  }
  return y;
}

double exponential_series(const double* x) {
  double sum = 1;
  double term = x[0];
  for (int k = 2; std::abs(term) > 1e-17; ++k) sum += term, term *= x[0] / k;
  return sum;
}

double wrapped(const double* x) {
  double angle = x[0];
  while (std::abs(angle) > 3) angle -= std::copysign(6.0, angle);
  return angle;
}

TEST(Solvers, OneThatStartsAtItsSolutionIsMadeToStep) {
  expect_gradient<newton>({4}, {0.25});
  expect_gradient<newton>({9}, {1.0 / 6});
  expect_gradient<fixed_point>({1}, {2});
  expect_gradient<until_done>({0}, {2});
  expect_gradient<exponential_series>({0}, {1});
  expect_gradient<wrapped>({0}, {1});
}

double relaxation(const double* load) {
  std::vector<double> u(two);
  for (int sweep = 0; sweep < 200; ++sweep) {
    double squares = 0;
    for (int i = 0; i < two; ++i) squares += (load[i] - 2 * u[i]) * (load[i] - 2 * u[i]);
    if (squares < 1e-24) break;
    for (int i = 0; i < two; ++i) u[i] += 0.25 * (load[i] - 2 * u[i]);
  }
  return u[0] + u[1];
}

template <bool IsNewton>
double sweeps(const double* load) {
  std::vector<double> u(two);
  double largest = 0;
  do {
    largest = 0;
    for (int i = 0; i < two; ++i) {
      const double step = (load[i] - 2 * u[i] - u[i] * u[i]) / (IsNewton ? 2 + 2 * u[i] : 4);
      u[i] += step;
      largest = std::max(largest, std::abs(step));
    }
  } while (largest > 1e-13);
  return u[0] + u[1];
}

double secant(const double* x) {
  double a = 2;
  double b = 3;
  double at_a = a * a - x[0];
  if (std::abs(at_a) < 1e-12) return a;
  double at_b = b * b - x[0];
  while (std::abs(at_b) > 1e-12) {
    const double next = b - at_b * (b - a) / (at_b - at_a);
    a = b, at_a = at_b, b = next;
    at_b = b * b - x[0];
  }
  return b;
}

double unused_root(const double* x) { return x[1] * secant(x); }

TEST(Solvers, OneThatCannotBeIsLoud) {
  expect_gradient<relaxation>({1, 2}, {0.5, 0.5});
  expect_lost<relaxation>({0, 0}, "squares < 1e-24");
  expect_lost<sweeps<false>>({0, 0}, "largest > 1e-13");
  expect_gradient<sweeps<true>>({0, 0}, {0.5, 0.5});
  expect_lost<secant>({4}, "std::abs(at_a) < 1e-12");
}

TEST(Solvers, NothingIsLostWithoutAnAdjoint) {
  const std::array<double, 2> x{4, 0};
  std::array<double, 2> dx{};
  (void)ebb::reverse<unused_root>(ebb::active(x.data(), dx.data(), 2));
  EXPECT_EQ(dx, (std::array<double, 2>{0, 2}));
}

TEST(Solvers, ALossCanBeAllowed) {
  const ebb::AllowLostDerivatives allowed;
  expect_gradient<secant>({4}, {0});
}

// ---- Kinks ----

double log_add_exp(const double* x) { return std::max(x[0], x[1]) + std::log1p(std::exp(-std::fabs(x[0] - x[1]))); }
double by_least(const double* x) {
  return std::max(x[0], x[1]) + std::log1p(std::exp(std::min(x[0], x[1]) - std::max(x[0], x[1])));
}
double sigmoid(const double* x) {
  const double small = std::exp(-std::abs(x[0]));
  return x[0] >= 0 ? 1 / (1 + small) : small / (1 + small);
}
double parts(const double* x) {
  return std::max(x[0], 0.0) + std::min(x[0], 0.0) + std::fmax(-x[1], 0) - std::abs(x[1]) / 2;
}
double odd(const double* x) { return std::copysign(std::tanh(std::abs(x[0])), x[0]); }
double lone(const double* x) { return std::abs(x[0]) + std::max(x[1], x[2]) + std::abs(x[0]); }
double all_three(const double* x) { return 2 * std::max(x[0], 0.0) + std::min(x[0], 0.0) - 0.5 * std::abs(x[0]); }

TEST(Kinks, ThoseOnOneQuantityTakeOneSide) {
  expect_gradient<all_three>({0}, {1.5});
  expect_gradient<log_add_exp>({1, 1}, {0.5, 0.5});
  expect_gradient<by_least>({1, 1}, {0.5, 0.5});
  expect_gradient<sigmoid>({0}, {0.25});
  expect_gradient<parts>({0, 0}, {1, -0.5});
  expect_gradient<odd>({0}, {1});
  expect_gradient<lone>({0, 1, 1}, {0, 1, 0});
}

double by_sign_bit(const double* x) {
  const double size = std::tanh(std::abs(x[0]));
  return std::signbit(x[0]) ? -size : size;
}
double by_unit_sign(const double* x) { return std::copysign(1.0, -x[0]) * std::expm1(std::abs(x[0])); }
double by_sign_of_gap(const double* x) { return std::copysign(1.0, x[1] - x[0]) * std::abs(x[0] - x[1]); }

TEST(Kinks, TheyFollowASignBit) {
  for (const double zero : {0.0, -0.0}) {
    expect_gradient<odd>({zero}, {1});
    expect_gradient<by_sign_bit>({zero}, {1});
    expect_gradient<by_unit_sign>({zero}, {-1});
  }
  expect_gradient<by_sign_of_gap>({2, 2}, {-1, 1});
}

// ---- Second derivatives ----

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::fabs(x))); }
double huber(double x) {
  const double inner = std::min(std::fabs(x), 1.0);
  return 0.5 * inner * inner + (std::fabs(x) - inner);
}
double spring(double x) {
  const double length = std::sqrt(x * x + 4 * x * x);
  return 0.5 * length * length;
}
double skips_square(double x) { return x == 0 ? 0 : 3 * x * x; }
double root_of(double x) { return newton(&x); }

template <auto F>
double slope(double x) {
  return ebb::gradient<F>(x);
}

template <auto F>
void expect_curvature(double at, double expected) {
  EXPECT_NEAR(ebb::gradient<slope<F>>(at), expected, 1e-9);
  EXPECT_NEAR(ebb::forward<slope<F>>(ebb::active(at, 1.0)).second, expected, 1e-9);
}

TEST(Curvature, IsThatOfTheFunction) {
  expect_curvature<softplus>(0, 0.25);
  expect_curvature<huber>(0, 1);
  expect_curvature<spring>(0, 5);
  expect_curvature<skips_square>(0, 6);
  expect_curvature<root_of>(4, -1.0 / 32);
}

double weighted(double w, double y) { return w != 0 ? w * y * y : 0; }
double by_y(double w) { return ebb::gradient<weighted>(w, ebb::wrt(3.0)); }

TEST(Curvature, AShortCutOnAnOuterInputIsSeen) { EXPECT_EQ(ebb::gradient<by_y>(0.0), 6); }

// ---- check_gradient ----

double hinge(double x, double y) { return 3 * std::max(x, 1.0) + (y == 0 ? 1 : std::expm1(y) / y); }

TEST(CheckGradient, NamesTheTiesThatItMet) {
  const std::string message = ebb::check_gradient<hinge>(1.0, 0.0).message;
  EXPECT_NE(message.find("a tie at "), std::string::npos) << message;
  EXPECT_NE(message.find("an equality at "), std::string::npos) << message;
  EXPECT_NE(message.find("std::max(x, 1.0)"), std::string::npos) << message;
  EXPECT_TRUE(ebb::check_gradient<hinge>(2.0, 3.0));
}

}  // namespace
