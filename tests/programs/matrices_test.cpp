// Jacobians, Hessians and their products, dense and sparse, and the derivatives of roots.
#include <ebb/sparse.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

extern "C" [[gnu::weak]] int
__sanitizer_install_malloc_and_free_hooks(  // NOLINT(*-reserved-identifier, *-naming, cert-dcl*)
    void (*on_malloc)(const volatile void*, std::size_t), void (*on_free)(const volatile void*));

namespace {

using Vector = std::vector<double>;

template <class Matrix>
Vector elements(const Matrix& matrix) {
  Vector all;
  for (std::size_t i = 0; i < matrix.rows(); ++i)
    for (std::size_t j = 0; j < matrix.columns(); ++j) all.push_back(matrix(i, j));
  return all;
}

// out[i] = a[i % n] * b[0] + i * b[1]^2
bool residual(int n, int m, const double* a, const double* b, double* out) {
  for (int i = 0; i < m; ++i) out[i] = a[i % n] * b[0] + i * b[1] * b[1];
  return m > n;
}

void expect_residual_jacobian(int n, int m) {
  Vector a(n);
  for (int j = 0; j < n; ++j) a[j] = j + 2;
  const std::array<double, 2> b{3, 5};
  Vector out(m);
  Vector by_a(a.size() * out.size(), -1);
  Vector by_b(2 * out.size(), -1);
  EXPECT_EQ(ebb::jacobian<residual>(ebb::into(by_a, by_b), n, m, ebb::wrt(a.data(), n), ebb::wrt(b.data(), 2),
                                    ebb::output(out.data(), m)),
            m > n);
  for (std::size_t i = 0; i < out.size(); ++i) {
    EXPECT_EQ(out[i], a[i % n] * 3 + i * 25.0);
    for (std::size_t j = 0; j < a.size(); ++j) EXPECT_EQ(by_a[i * n + j], j == i % n ? 3 : 0);
    EXPECT_EQ(by_b[2 * i], a[i % n]);
    EXPECT_EQ(by_b[2 * i + 1], i * 10.0);
  }
}

TEST(Jacobian, IsRightInEitherMode) {
  for (const int n : {1, 3, 9, 70})
    for (const int m : {1, 2, 5, 90}) expect_residual_jacobian(n, m);
}

TEST(Jacobian, SkipsNullBlocksAndChecksSizes) {
  const Vector a{2, 4};
  const Vector b{3, 5};
  Vector out(2, -1);
  const auto call = [&](double* by_a, std::size_t size_a, double* by_b, std::size_t size_b) {
    ebb::jacobian<residual>(ebb::into(ebb::buffer(by_a, size_a), ebb::buffer(by_b, size_b)), 2, 2,
                            ebb::wrt(a.data(), 2), ebb::wrt(b.data(), 2), ebb::output(out.data(), 2));
  };
  Vector block(8, -1);
  EXPECT_THROW(call(block.data(), 4, block.data() + 4, 3), std::invalid_argument);
  EXPECT_THROW(call(block.data(), 4, block.data() + 2, 4), std::invalid_argument);
  EXPECT_EQ(block, Vector(8, -1));
  EXPECT_EQ(out, Vector(2, -1));
  call(nullptr, 0, nullptr, 0);
  EXPECT_EQ(out, (Vector{6, 37}));
  call(nullptr, 4, block.data(), 4);
  EXPECT_EQ(block, (Vector{2, 0, 4, 10, -1, -1, -1, -1}));
}

TEST(Jacobian, AllocatesNothingInPlaceOnceItHasRun) {
  if (__sanitizer_install_malloc_and_free_hooks == nullptr) GTEST_SKIP() << "A sanitizer counts the allocations.";
  static int allocations = 0;
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) { ++allocations; },
                                            [](const volatile void*) {});
  const Vector a(400, 2);
  const Vector b{3, 5};
  for (const int m : {2, 900}) {
    Vector out(m);
    Vector by_a(a.size() * out.size());
    Vector by_b(2 * out.size());
    int before = 0;
    for (int run = 0; run < 2; ++run) {
      before = allocations;
      ebb::jacobian<residual>(ebb::into(by_a, by_b), 400, m, ebb::wrt(a.data(), 400), ebb::wrt(b.data(), 2),
                              ebb::output(out.data(), m));
    }
    EXPECT_EQ(allocations, before);
    EXPECT_GT(before, 0);
  }
}

std::array<double, 2> masked_roots(const double* x) { return {x[1] * std::sqrt(x[0]), x[2] + x[3] + x[4] + x[5]}; }

TEST(Jacobian, TakesNothingFromAZeroAdjoint) {
  const Vector x(6);
  Vector found(12, -1);
  ebb::jacobian<masked_roots>(ebb::into(found), ebb::wrt(x.data(), 6));
  EXPECT_EQ(found, (Vector{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1}));
}

struct Line {
  float slope;
  Vector offsets;
};

Vector evaluate(const Line& line, double x, int copies) {
  Vector values;
  for (int i = 0; i < copies; ++i)
    for (const double offset : line.offsets) values.push_back(line.slope * x + offset * offset);
  return values;
}

TEST(Jacobian, TakesAndGivesObjects) {
  const Line line{2, {3, 4}};
  const auto call = [&](int copies) { return ebb::value_and_jacobian<evaluate>(ebb::wrt(line), ebb::wrt(5), copies); };
  const auto [value, jacobian] = call(1);
  EXPECT_EQ(value, (Vector{19, 26}));
  EXPECT_EQ(elements(jacobian), (Vector{5, 6, 0, 2, 5, 0, 8, 2}));
  EXPECT_EQ(call(20).second(39, 2), 8);
  const Line wide{2, Vector(3, 1)};
  EXPECT_EQ(elements(ebb::value_and_jacobian<evaluate>(ebb::wrt(wide), ebb::wrt(5), 1).second),
            (Vector{5, 2, 0, 0, 2, 5, 0, 2, 0, 2, 5, 0, 0, 2, 2}));
}

void step(int n, double* state) {
  for (int i = 1; i < n; ++i) state[i] += state[i - 1] * state[i - 1];
}

TEST(Jacobian, UpdatesStateOnce) {
  Vector state{1, 0, 0, 0, 0, 1};
  const auto jacobian = ebb::jacobian<step>(6, ebb::output(ebb::wrt(state.data(), 6)));
  EXPECT_EQ(state, (Vector{1, 1, 1, 1, 1, 2}));
  for (std::size_t i = 0; i < 6; ++i)
    for (std::size_t j = 0; j < 6; ++j) EXPECT_EQ(jacobian(i, j), j <= i ? 1 << (i - j) : 0);
}

int calls = 0;

void counted(const Vector& x, Vector& out) {
  ++calls;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = calls * x[i] * x[(i + 1) % x.size()];
}

double counted_energy(const double* x, int n) {
  ++calls;
  double sum = 0;
  for (int i = 0; i + 1 < n; ++i) sum += calls * x[i] * x[i] * x[i + 1];
  return sum;
}

TEST(Jacobian, HasEachEffectOnce) {
  const Vector x{1, 2, 3, 4, 5, 6};
  Vector out(6);
  calls = 0;
  const auto jacobian = ebb::jacobian<counted>(ebb::wrt(x), ebb::output(out));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(out, (Vector{2, 6, 12, 20, 30, 6}));
  for (std::size_t i = 0; i < 6; ++i) EXPECT_EQ(jacobian(i, i), x[(i + 1) % 6]);
  calls = 0;
  EXPECT_EQ(elements(ebb::sparse_jacobian<counted>(ebb::wrt(x), ebb::output(out))), elements(jacobian));
  calls = 0;
  const auto hessian = ebb::hessian<counted_energy>(ebb::wrt(x.data(), 6), 6);
  EXPECT_EQ(calls, 1);
  for (std::size_t i = 0; i < 5; ++i) EXPECT_EQ(hessian(i, i), 2 * x[i + 1]);
}

struct Cached {
  Vector weights;
  mutable Vector squares = {};
  mutable int calls = 0;
};

double through_cache(const Cached& model) {
  ++model.calls;
  model.squares.assign(3, 1);
  return model.weights[0] * model.weights[4] * model.squares[2];
}

Vector global_state{3, 2};
double through_global(const Vector& x) { return x[0] * global_state[0]; }
Vector implicit_step(const Vector& x, const Vector& old) { return {x[0] * x[0] * old[0]}; }

TEST(Jacobian, SeesItsInputsAsAPlainCallDoes) {
  const Cached model{{1, 2, 3, 4, 5}};
  EXPECT_EQ(elements(ebb::jacobian<through_cache>(ebb::wrt(model))), (Vector{5, 0, 0, 0, 1}));
  EXPECT_EQ(model.calls, 1);
  model.squares.clear();
  EXPECT_EQ(ebb::hessian<through_cache>(ebb::wrt(model))(4, 0), 1);
  EXPECT_EQ(model.calls, 2);
  EXPECT_EQ(model.squares.size(), 3U);

  EXPECT_THROW(ebb::jacobian<through_global>(global_state), std::invalid_argument);
  EXPECT_THROW(ebb::hessian<through_global>(global_state), std::invalid_argument);
  EXPECT_THROW(ebb::jacobian<through_global>(ebb::into(global_state), Vector{1, 2}), std::invalid_argument);

  Vector x{3};
  EXPECT_EQ(elements(ebb::jacobian<implicit_step>(ebb::wrt(x), x)), (Vector{18}));
  EXPECT_EQ(elements(ebb::jacobian<implicit_step>(x, x)), (Vector{18, 9}));
  EXPECT_THROW(ebb::jacobian<counted>(ebb::wrt(x), ebb::output(x)), std::invalid_argument);
}

void replaces(const Vector& x, Vector& out) {
  Vector next(out.size());
  for (std::size_t i = 0; i < out.size(); ++i) next[i] = out[i] * x[i] * x[i];
  out = std::move(next);
}

TEST(Jacobian, PutsBackAnOutputThatIsReplaced) {
  const Vector x{1, 2, 3, 4, 5, 6};
  Vector out(6, 2);
  const auto jacobian = ebb::jacobian<replaces>(ebb::wrt(x), ebb::output(out));
  for (std::size_t i = 0; i < 6; ++i) EXPECT_EQ(jacobian(i, i), 4 * x[i]);
  EXPECT_EQ(out[5], 72);
}

// A chain, which may also be tied to its first element, and whose ends interact only when they are close.
double chain(const double* x, int n, bool is_tied) {
  double sum = 0;
  for (int i = 0; i + 1 < n; ++i) sum += x[i] * x[i] * x[i + 1];
  for (int i = 2; is_tied && i < n; ++i) sum += i * x[0] * x[i];
  if (std::fabs(x[n - 1] - x[2]) < 1) sum += 1e-6 * x[2] * x[n - 1];
  return sum;
}

Vector ramp(int n) {
  Vector x(n);
  for (int i = 0; i < n; ++i) x[i] = i + 1;
  return x;
}

ebb::Matrix<double> dense_chain(const Vector& x, bool is_tied) {
  return ebb::hessian<chain>(ebb::wrt(x.data(), x.size()), static_cast<int>(x.size()), is_tied);
}

TEST(Hessian, IsRightByValueAndInPlace) {
  const Vector x = ramp(4);
  const Vector expected{4, 2, 2, 3, 2, 6, 4, 0, 2, 4, 8, 6, 3, 0, 6, 0};
  EXPECT_EQ(elements(dense_chain(x, true)), expected);
  Vector hessian(16, -1);
  EXPECT_EQ(ebb::hessian<chain>(ebb::into(hessian), ebb::wrt(x.data(), 4), 4, true), chain(x.data(), 4, true));
  EXPECT_EQ(hessian, expected);
}

double coupled(const Vector& x, double y) { return x[0] * x[1] * y * y; }

TEST(Hessian, MultipliesAVector) {
  const Vector x = ramp(4);
  const Vector v{1, 0, -1, 2};
  Vector product(4, -1);
  const auto call = [&](Vector& target) {
    ebb::hessian_vector_product<chain>(ebb::into(target), ebb::active(x.data(), v.data(), 4), 4, true);
  };
  call(product);
  EXPECT_EQ(product, (Vector{8, -2, 6, -3}));
  Vector too_long(5, -1);
  EXPECT_THROW(call(too_long), std::invalid_argument);
  EXPECT_EQ(too_long, Vector(5, -1));

  const auto [by_x, by_y] =
      ebb::hessian_vector_product<coupled>(ebb::active(Vector{2, 3}, Vector{1, 0}), ebb::active(5.0, 1.0));
  EXPECT_EQ(by_x, (Vector{30, 45}));
  EXPECT_EQ(by_y, 42);
  EXPECT_EQ(elements(ebb::hessian<coupled>(Vector{2, 3}, 5)), (Vector{0, 25, 30, 25, 0, 20, 30, 20, 12}));
}

TEST(Sparse, FollowsThePattern) {
  ebb::SparseMatrix<double> hessian;
  const auto expect_right = [&](const Vector& x, bool is_tied) {
    ebb::sparse_hessian<chain>(ebb::into(hessian), ebb::wrt(x.data(), x.size()), static_cast<int>(x.size()), is_tied);
    EXPECT_EQ(elements(hessian), elements(dense_chain(x, is_tied)));
  };
  Vector x = ramp(75);
  expect_right(x, false);
  EXPECT_EQ(hessian.values().size(), 3 * 75 - 3);
  EXPECT_EQ(hessian.products(), 4);
  x[5] = 0;
  expect_right(x, false);
  EXPECT_EQ(hessian.patterns(), 1);
  // The new entries are small, and fall on colours that their rows have already.
  x.back() = x[2];
  expect_right(x, false);
  EXPECT_EQ(hessian.patterns(), 2);
  expect_right(ramp(75), true);
  EXPECT_LE(hessian.products(), 8);
  expect_right(ramp(9), false);
  EXPECT_EQ(hessian.rows(), 9);
}

Vector differences(const Vector& x) {
  Vector rows(x.size());
  for (std::size_t i = 0; i + 1 < x.size(); ++i) rows[i] = x[i + 1] * x[i + 1] - x[i];
  for (const double each : x) rows.back() += each;
  return rows;
}

TEST(Sparse, HasLongRowsAndEntriesThatAreZeroByChance) {
  const auto jacobian = ebb::sparse_jacobian<differences>(Vector(100, 0.0));
  EXPECT_EQ(jacobian.values().size(), 2 * 99 + 100);
  EXPECT_EQ(jacobian.products(), 4);
  EXPECT_EQ(jacobian(7, 7), -1);
  EXPECT_EQ(jacobian(99, 50), 1);
}

// Each doubling doubles the paths, so that their count is far beyond what a floating type holds.
template <class T>
void penalised(const T* x, T* y, T* scratch) {
  for (int i = 0; i < 8; ++i) {
    T large = x[i];
    for (int k = 0; k < 70; ++k) large += large;
    y[i] = large + (x[7 - i] > 1 ? x[7 - i] : 0);
  }
  if (scratch != nullptr) y[0] += * scratch = 0 * x[3];
}

template <class T>
void without_scratch(const T* x, T* y) {
  penalised<T>(x, y, nullptr);
}

template <auto F, class T, class... Scratch>
void expect_new_entries(Scratch... scratch) {
  ebb::SparseMatrix<T> jacobian;
  std::vector<T> y(8);
  for (const T at : {0.5, 0.25, 2.0, 0.5}) {
    const std::vector<T> x(8, at);
    ebb::sparse_jacobian<F>(ebb::into(jacobian), ebb::wrt(x.data(), 8), ebb::output(y.data(), 8), scratch...);
    EXPECT_EQ(jacobian(0, 7), at > 1 ? 1 : 0);
    EXPECT_EQ(jacobian(2, 2), std::ldexp(1, 70));
  }
  EXPECT_EQ(jacobian.patterns(), 2U);
}

TEST(Sparse, NoticesANewEntryHoweverSmall) {
  expect_new_entries<without_scratch<double>, double>();
  expect_new_entries<without_scratch<float>, float>();
  double scratch = 0;
  expect_new_entries<penalised<double>, double>(&scratch);
}

double waves(const Vector& x) {
  double sum = 0;
  for (std::size_t i = 0; i + 1 < x.size(); ++i) sum += std::sin(x[i] * x[i + 1]) * x[i] / (1 + x[i + 1] * x[i + 1]);
  return sum;
}

template <class Result>
Result two_long_rows(const std::vector<double>& x) {
  double squares = 0;
  for (const double element : x) squares += element * element;
  return {squares, x[1], squares * x[0]};
}

// Long rows come from a recorded pullback, between the forward products that give the others.
template <class Result>
void expect_dense_entries() {
  ebb::SparseMatrix<double> sparse;
  for (const double first : {1.0, 2.0, 3.0}) {
    std::vector<double> x(16, 0.5);
    x[0] = first;
    ebb::sparse_jacobian<two_long_rows<Result>>(ebb::into(sparse), x);
    for (std::size_t j = 0; j < x.size(); ++j) {
      EXPECT_EQ(sparse(0, j), 2 * x[j]);
      EXPECT_EQ(sparse(1, j), j == 1 ? 1 : 0);
      EXPECT_EQ(sparse(2, j), 2 * x[j] * first + (j == 0 ? first * first + 3.75 : 0));
    }
  }
}

TEST(Sparse, MixesBothModes) {
  expect_dense_entries<std::array<double, 3>>();
  expect_dense_entries<std::vector<double>>();
}

TEST(Sparse, HasTheSamePatternAtZero) {
  ebb::SparseMatrix<double> hessian;
  for (const Vector& x : {Vector(20, 0.0), ramp(20)}) {
    ebb::sparse_hessian<waves>(ebb::into(hessian), x);
    EXPECT_EQ(hessian.values().size(), 3U * 20 - 2);
    const Vector dense = elements(ebb::hessian<waves>(x));
    for (std::size_t i = 0; i < dense.size(); ++i) EXPECT_NEAR(hessian(i / 20, i % 20), dense[i], 1e-13);
  }
  EXPECT_EQ(hessian.patterns(), 1U);
}

double weighted_product(const Vector& x, double weight) {
  return weight * (x[0] * x[1] + (x[2] > 9 ? x[2] * x[2] * x[0] : 0));
}

TEST(Sparse, HasTheSamePatternAtAWeightOfZero) {
  EXPECT_EQ(ebb::sparse_hessian<weighted_product>(ebb::wrt(Vector{2, 3, 4}), 0.0).values().size(), 2U);
}

double cube_error(double x, double a) { return x * x * x - a; }

// Bisection, whose iterates have no derivative at all.
double cube_root(double a) {
  double low = 0;
  double width = 64;
  for (int step = 0; step < 56; ++step) {
    if (cube_error(low + width, a) <= 0) low += width;
    width /= 2;
  }
  return ebb::implicit<cube_error>(low, a);
}

Vector hyperbola(const Vector& x, const Vector& p) { return {x[1] - p[1] * x[0], x[0] * x[1] - p[0]}; }

double crossing(const Vector& p) {
  const double x = std::sqrt(p[0] / p[1]);
  return ebb::implicit<hyperbola>(Vector{x, p[1] * x}, p)[1];
}

TEST(Implicit, GivesTheDerivativesOfARoot) {
  EXPECT_EQ(cube_root(8), 2);
  EXPECT_NEAR(ebb::gradient<cube_root>(8.0), 1.0 / 12, 1e-15);
  EXPECT_NEAR(ebb::hessian<cube_root>(8.0)(0, 0), -1.0 / 144, 1e-15);
  const Vector slope = ebb::gradient<crossing>(Vector{4, 9});
  EXPECT_NEAR(slope[0], 0.75, 1e-15);
  EXPECT_NEAR(slope[1], 1.0 / 3, 1e-15);
  EXPECT_THROW(ebb::gradient<cube_root>(0.0), std::domain_error);
}

}  // namespace
