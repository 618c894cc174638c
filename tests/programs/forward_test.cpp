// Forward mode's operators, and rules in both modes. The cases check it on the language.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace {

using Vector = std::vector<double>;

double energy(double x, double y) { return x * y * y; }

TEST(Forward, GivesValueAndTangent) {
  EXPECT_EQ(ebb::forward<energy>(ebb::active(2.0, 1.0), ebb::active(3.0, 0.5)), std::pair(18.0, 15.0));
  EXPECT_EQ(ebb::forward<energy>(2, ebb::active(3.0, 1.0)).second, 12);
}

double root_of_second(double x, double y) { return x + std::sqrt(y); }

double weighted_root(double x, double weight) { return x + weight * std::sqrt(x); }

TEST(Forward, TakesNothingFromAZeroTangentOrThroughAZeroPartial) {
  EXPECT_EQ(ebb::forward<weighted_root>(ebb::active(0.0, 1.0), 0).second, 1);
  EXPECT_EQ(ebb::forward<root_of_second>(ebb::active(1.0, 1.0), ebb::active(0.0, 0.0)).second, 1);
}

void scale(int n, const double* in, double* state, double* out) {
  for (int i = 0; i < n; ++i) out[i] = state[i] *= in[i];
}

TEST(Forward, LeavesTheTangentsOfFinalContents) {
  const Vector in{2, 3};
  const Vector d_in{1, 0};
  Vector state{5, 7};
  Vector d_state{0, 1};
  Vector out(2);
  Vector d_out(2, -1);
  ebb::forward<scale>(2, ebb::active(in.data(), d_in.data(), 2), ebb::active(state.data(), d_state.data(), 2),
                      ebb::active(out.data(), d_out.data(), 2));
  EXPECT_EQ(state, (Vector{10, 21}));
  EXPECT_EQ(d_state, (Vector{5, 3}));
  EXPECT_EQ(d_out, d_state);
}

struct Particle {
  int id;
  double position;
};

std::vector<Particle> grow(std::vector<Particle>& particles, double step) {
  const Particle last = particles.back();
  particles.push_back({last.id + 1, last.position * step});
  particles.front() = particles.back();
  return {last, particles.back()};
}

TEST(Forward, FollowsContainersThatGrow) {
  for (const std::size_t capacity : {1, 8}) {
    std::vector<Particle> particles{{7, 2}};
    particles.reserve(capacity);
    std::vector<Particle> tangents{{7, 1}};
    const auto [value, tangent] = ebb::forward<grow>(ebb::active(particles, tangents), ebb::active(3.0, 10.0));
    ASSERT_EQ(tangents.size(), 2);
    EXPECT_EQ(tangents[0].id, 7);
    EXPECT_EQ(tangents[0].position, 23);
    EXPECT_EQ(tangents[1].position, 23);
    EXPECT_EQ(value[1].position, 6);
    EXPECT_EQ(tangent[0].position, 1);
    EXPECT_EQ(tangent[1].position, 23);
  }
}

Vector squares(const Vector& x, const Vector& weights, double factor) {
  Vector result;
  for (std::size_t i = 0; i < x.size(); ++i) result.push_back(weights[i] * factor * x[i] * x[i]);
  return result;
}

double gain = 1;

std::array<double, 2> drifting(double x) {
  gain += 1;
  return {gain * x, x * x};
}

TEST(Differential, OutlivesItsArgumentsAndHasEachEffectOnce) {
  const auto [value, differential] =
      ebb::value_with_differential<squares>(ebb::wrt(Vector{1, 2}), Vector{1, 10}, ebb::wrt(3.0));
  EXPECT_EQ(value, (Vector{3, 120}));
  EXPECT_EQ(differential(Vector{1, 1}, 0), (Vector{6, 120}));
  EXPECT_EQ(differential(Vector{0, 0}, 1), (Vector{1, 40}));
  EXPECT_THROW(differential(Vector{1}, 0), std::invalid_argument);

  const auto later = ebb::value_with_differential<drifting>(5.0).second;
  EXPECT_EQ(std::exchange(gain, 100), 2);
  EXPECT_EQ(later(1), (std::array{2.0, 10.0}));
  EXPECT_EQ(gain, 100);
}

// ---- Rules. Each differs from its function's body, to show that it is what is applied. ----

double blend(double x, float y) { return x + y; }
[[derivative_of(blend)]] auto blend_differential(double x, float y) {
  return ebb::with_differential(blend(x, y), [x](double dx, float dy) { return 2 * dx + dy / x; });
}

double gate(double x) { return x; }
[[derivative_of(gate)]] auto gate_pullback(double x) {
  return ebb::with_pullback(x, [](double v) { return std::fmin(v, 1.0); });
}
[[derivative_of(gate)]] auto gate_differential(double x) {
  return ebb::with_differential(x, [](double dx) { return std::fmin(dx, 2.0); });
}
double gated(double x) { return 5 * gate(3 * x); }

TEST(Rules, ForScalarsServeBothModes) {
  EXPECT_EQ(ebb::forward<blend>(ebb::active(4.0, 1.0), ebb::active(1.0F, 2.0F)).second, 2.5);
  EXPECT_EQ(ebb::gradient<blend>(4.0, 1.0F), std::tuple(2.0, 0.25F));
  EXPECT_EQ(ebb::gradient<blend>(ebb::wrt(0.0), 1.0F), 2);
  EXPECT_EQ(ebb::gradient<gated>(1.0), 3);
  EXPECT_EQ(ebb::forward<gated>(ebb::active(1.0, 1.0)).second, 10);
}

Vector running_sums(Vector x) {
  std::partial_sum(x.begin(), x.end(), x.begin());
  return x;
}

// y[i] += a x[i + 1]
void add_shifted(int n, double a, const double* x, double* y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i + 1];
}

template <int Closures>
Vector sums(const Vector& x) {
  return x;
}

template <int Closures>
void shift(int /*n*/, double /*a*/, const double* /*x*/, double* /*y*/) {}

template <int Closures, class Differential, class Pullback, class... Value>
auto with_closures([[maybe_unused]] Differential differential, [[maybe_unused]] Pullback pullback, Value... value) {
  if constexpr (Closures == 0)
    return ebb::with_pullback(value..., pullback);
  else if constexpr (Closures == 1)
    return ebb::with_differential(value..., differential);
  else
    return ebb::with_derivatives(value..., differential, pullback);
}

template <int Closures>
[[derivative_of(sums)]] auto sums_derivative(const Vector& x) {
  const auto pullback = [](Vector v) {
    std::partial_sum(v.rbegin(), v.rend(), v.rbegin());
    return v;
  };
  return with_closures<Closures>([](const Vector& dx) { return running_sums(dx); }, pullback, running_sums(x));
}

template <int Closures>
[[derivative_of(shift)]] auto shift_derivative(int n, double a, const double* x, double* y) {
  const auto dx = ebb::reads(x, n + 1);
  const auto dy = ebb::updates(y, n);
  const Vector saved(x, x + n + 1);
  add_shifted(n, a, x, y);
  const auto differential = [=](double da) {
    add_shifted(n, a, dx.data(), dy.data());
    add_shifted(n, da, saved.data(), dy.data());
  };
  return with_closures<Closures>(differential, [=] {
    for (int i = 0; i < n; ++i) dx[i + 1] += a * dy[i];
    return std::inner_product(saved.begin() + 1, saved.end(), dy.data(), 0.0);
  });
}

// With s the running sums: s0 + x0 x1 + 2 (s1 + x0 x2)
template <int Closures>
double ruled(const Vector& x) {
  Vector y = sums<Closures>(x);
  shift<Closures>(2, x[0], x.data(), y.data());
  return y[0] + 2 * y[1];
}

template <int Closures>
void expect_both_modes() {
  const Vector x{2, 3, 5};
  EXPECT_EQ(ebb::gradient<ruled<Closures>>(x), (Vector{16, 4, 4}));
  EXPECT_EQ(ebb::forward<ruled<Closures>>(ebb::active(x, Vector{1, 10, 100})), std::pair(38.0, 456.0));
}

TEST(Rules, ForContainersAndPointersServeBothModes) {
  expect_both_modes<0>();
  expect_both_modes<1>();
  expect_both_modes<2>();
}

double clipped_sum(const Vector& x) { return x[0] + x[1]; }
[[derivative_of(clipped_sum)]] auto clipped_sum_derivative(const Vector& x) {
  return ebb::with_pullback(clipped_sum(x), [](double v) { return Vector(2, std::clamp(v, -9.0, 9.0)); });
}

template <class Call>
std::string fault_of(Call call) {
  try {
    call();
  } catch (const std::logic_error& fault) {
    return fault.what();
  }
  return "none";
}

#define EXPECT_FAULT(call, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, fault_of([&] { call; }))

TEST(Rules, ThatAreNotLinearAskForTheirTwin) {
  EXPECT_FAULT(ebb::forward<clipped_sum>(ebb::active(Vector{1, 2}, Vector{1, 0})), "twin with ebb::with_differential");
}

enum class Fault { None, ShortRead, LongClosure, LongKernel, ShortWrite, WritesWhatItReads, OmitsField };

struct Buffers {
  const double* in;
  double* out;
};

void double_up(int n, const double* in, double* out) {
  for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}

void twice(Fault /*fault*/, int n, const double* in, double* out) { double_up(n, in, out); }
[[derivative_of(twice)]] auto twice_derivative(Fault fault, int n, const double* in, double* out) {
  const int written = fault == Fault::ShortWrite ? n - 1 : n;
  const auto d_in = ebb::reads(in, fault == Fault::ShortRead ? n - 1 : n);
  const auto d_out = fault == Fault::WritesWhatItReads ? ebb::reads(out, n) : ebb::writes(out, written);
  double_up(n, in, out);
  return ebb::with_pullback([=] {
    for (int i = 0; i < written; ++i) d_in[i] += 2 * d_out[i];
    if (fault == Fault::LongClosure) d_in[n] += 1;
    if (fault == Fault::LongKernel) d_in.data()[n] += 1;
  });
}

void twice_within(int n, Buffers buffers) { double_up(n, buffers.in, buffers.out); }
[[derivative_of(twice_within)]] auto twice_within_derivative(int n, Buffers buffers) {
  ebb::writes(buffers.out, n);
  twice_within(n, buffers);
  return ebb::with_pullback([] {});
}

double doubled_sum(const Vector& x, Fault fault) {
  Vector out(x.size());
  if (fault == Fault::OmitsField)
    twice_within(3, {x.data(), out.data()});
  else
    twice(fault, 3, x.data(), out.data());
  return out[0] + out[1] + out[2];
}

TEST(Rules, WhoseRangesAreWrongThrow) {
  const auto gradient = [](Fault fault) { return ebb::gradient<doubled_sum>(Vector{1, 2, 3}, fault); };
  EXPECT_FAULT(gradient(Fault::ShortRead), "too short: the function reads");
  EXPECT_FAULT(gradient(Fault::LongClosure), "too short: its closure");
  EXPECT_FAULT(gradient(Fault::LongKernel), "too short: its closure");
  EXPECT_FAULT(gradient(Fault::ShortWrite), "too short: the function writes");
  EXPECT_FAULT(gradient(Fault::WritesWhatItReads), "use ebb::updates");
  EXPECT_FAULT(gradient(Fault::OmitsField), "declares no range");
  EXPECT_EQ(gradient(Fault::None), Vector(3, 2));
}

// Each rule declares `declared` elements and stops there, whatever its function reads.
double total(const double* x, int n, int /*declared*/, bool is_maximum) {
  return is_maximum ? *std::max_element(x, x + n) : std::accumulate(x, x + n, 0.0);
}
[[derivative_of(total)]] auto total_derivative(const double* x, int n, int declared, bool is_maximum) {
  const auto dx = ebb::reads(x, declared);
  return ebb::with_pullback(total(x, n, declared, is_maximum), [dx](double v) {
    for (std::size_t i = 0; i < dx.size(); ++i) dx[i] += v;
  });
}

double windows(const Vector& x, int declared, bool is_maximum) {
  return total(&x[1], 2, declared, is_maximum) + total(x.data(), 2, 2, false);
}

struct Rows {
  const double* row[2];
};

double corners(const std::vector<const double*>& rows, Rows more, int /*omitted*/) {
  return *rows[0] + *rows[1] + *more.row[0] + *more.row[1];
}
[[derivative_of(corners)]] auto corners_derivative(const std::vector<const double*>& rows, Rows more, int omitted) {
  std::vector<ebb::Shadow<double>> shadows;
  int place = 0;
  for (const double* row : {rows[0], rows[1], more.row[0], more.row[1]})
    if (place++ != omitted) shadows.push_back(ebb::reads(row, 1));
  return ebb::with_pullback(corners(rows, more, omitted), [shadows](double v) {
    for (const auto& shadow : shadows) shadow[0] += v;
  });
}

double four_arrays(double x, int omitted) {
  const std::vector<Vector> arrays(4, Vector(2, x));
  return corners({arrays[0].data(), arrays[1].data()}, {{arrays[2].data(), arrays[3].data()}}, omitted);
}

TEST(Rules, WhoseFunctionsReadMoreThanTheyDeclareThrow) {
  const Vector x{1, 2, 3, 4};
  EXPECT_FAULT(ebb::gradient<windows>(x, 1, false), "the function reads past");
  EXPECT_FAULT(ebb::gradient<windows>(x, 1, true), "the function reads past");
  EXPECT_EQ(ebb::value_and_gradient<windows>(x, 2, false), std::pair(8.0, Vector{1, 2, 1, 0}));
  EXPECT_FAULT(ebb::gradient<four_arrays>(1.0, 1), "declares no range");
  EXPECT_FAULT(ebb::gradient<four_arrays>(1.0, 3), "declares no range");
  EXPECT_EQ(ebb::gradient<four_arrays>(1.0, -1), 4);
}

std::array<double, 40> staged;

std::array<double, 40> through_a_global(double x) {
  for (std::size_t i = 0; i < staged.size(); ++i) staged[i] = x * static_cast<double>(i);
  return staged;
}

TEST(Results, OneThatIsCopiedFromAGlobalKeepsItsDerivative) {
  double one = 1;
  EXPECT_EQ(ebb::forward<through_a_global>(ebb::active(2.0, one)).second[3], 3);
  EXPECT_EQ(ebb::value_with_pullback<through_a_global>(2.0).second({0, 0, 0, 1}), 3);
}

}  // namespace
