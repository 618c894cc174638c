// ebb::reverse, with active, seed and region.
// flags: -Wno-user-defined-warnings
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>
#include <vector>

namespace {

using Vector = std::vector<double>;

auto active(Vector& values, Vector& shadows) { return ebb::active(values.data(), shadows.data(), values.size()); }

double weighted(const double* x, const double* weights, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += weights[i] * x[i] * x[i];
  return sum;
}

TEST(Reverse, ReturnsTheValueAndAddsToTheShadowOfAnInput) {
  Vector x{1, 2};
  Vector dx{100, 200};
  const double weights[] = {3, 4};
  EXPECT_EQ(ebb::reverse<weighted>(active(x, dx), weights, 2), 19);
  EXPECT_EQ(dx, (Vector{106, 216}));
  EXPECT_EQ(ebb::reverse<weighted>(ebb::seed(-0.5), active(x, dx), weights, 2), 19);
  EXPECT_EQ(dx, (Vector{103, 208}));
}

TEST(Reverse, RefusesANullPointerAndANegativeCount) {
  double x = 1;
  double* const none = nullptr;
  EXPECT_THROW(ebb::active(&x, none, 1), std::invalid_argument);
  EXPECT_THROW(ebb::active(&x, &x, -1), std::invalid_argument);
  EXPECT_EQ(ebb::reverse<weighted>(ebb::active(none, none, 0), none, 0), 0);
}

struct Spring {
  double stiffness;
  Vector lengths;
  double energy(double stretch) const { return stiffness * lengths[1] * stretch; }
};

TEST(Reverse, PairsScalarsAndObjects) {
  const Spring spring{2, {9, 3}};
  Spring d_spring = ebb::zero_like(spring);
  double d_stretch = 1;
  EXPECT_EQ(ebb::reverse<&Spring::energy>(ebb::active(spring, d_spring), ebb::active(5.0, d_stretch)), 30);
  EXPECT_EQ(ebb::flatten(d_spring), (Vector{15, 0, 10}));
  EXPECT_EQ(d_stretch, 7);
}

TEST(Reverse, RefusesAShadowOfAnotherShape) {
  const Spring spring{2, {9, 3}};
  Spring too_small{0, {0}};
  EXPECT_THROW(ebb::reverse<&Spring::energy>(ebb::active(spring, too_small), 5.0), std::invalid_argument);
}

void neighbours(int n, const double* in, double* out) {
  for (int i = 0; i + 1 < n; ++i) out[i] = in[i] * in[i + 1];
}

TEST(Reverse, TakesTheShadowOfWhatIsOverwrittenAndKeepsTheRest) {
  Vector in{2, 3, 5};
  Vector d_in(3);
  Vector out{9, 9, 9};
  Vector d_out{1, 10, 100};
  ebb::reverse<neighbours>(3, active(in, d_in), active(out, d_out));
  EXPECT_EQ(out, (Vector{6, 15, 9}));
  EXPECT_EQ(d_in, (Vector{3, 52, 30}));
  EXPECT_EQ(d_out, (Vector{0, 0, 100}));
}

int square_all(Vector& values) {
  for (double& value : values) value *= value;
  return static_cast<int>(values.size());
}

TEST(Reverse, TakesAShadowFromTheFinalContentsToTheInitialOnes) {
  Vector values{2, 3};
  Vector shadows{1, 10};
  EXPECT_EQ(ebb::reverse<square_all>(ebb::active(values, shadows)), 2);
  EXPECT_EQ(values, (Vector{4, 9}));
  EXPECT_EQ(shadows, (Vector{4, 60}));
}

// Either outcome keeps the promise. A wrong number does not.
template <class Call>
void expect_right_or_refused(Call call, const Vector& shadows, const Vector& expected) {
  try {
    call();
    EXPECT_EQ(shadows, expected);
  } catch (const std::invalid_argument& error) {
    EXPECT_EQ(std::string(error.what()).rfind("ebb: ", 0), 0U) << error.what();
  }
}

TEST(Overlap, OfInputsThatShareAShadowIsSummed) {
  Vector x{1, 2};
  Vector dx(2);
  ebb::reverse<weighted>(active(x, dx), active(x, dx), 2);
  EXPECT_EQ(dx, (Vector{3, 12}));
}

TEST(Overlap, OfAnInputAndAnOutput) {
  Vector x{2, 3, 5};
  Vector dx{1, 10, 100};
  ebb::reverse<neighbours>(3, active(x, dx), active(x, dx));
  EXPECT_EQ(x, (Vector{6, 15, 5}));
  EXPECT_EQ(dx, (Vector{3, 52, 130}));
}

TEST(Overlap, WhereEachStoreFeedsTheNextLoad) {
  Vector x{2, 3, 5};
  Vector dx{0, 0, 1};
  ebb::reverse<neighbours>(3, active(x, dx), ebb::active(x.data() + 1, dx.data() + 1, 2));
  EXPECT_EQ(x, (Vector{2, 6, 30}));
  EXPECT_EQ(dx, (Vector{15, 10, 6}));
}

TEST(Overlap, OfWrittenArgumentsWithSeparateShadowsIsRefused) {
  Vector x{2, 3, 5};
  Vector d_in(3);
  Vector d_out(3, 1);
  EXPECT_THROW(ebb::reverse<neighbours>(3, active(x, d_in), active(x, d_out)), std::invalid_argument);
}

TEST(Overlap, OfAPlainOutputAndAnActiveInput) {
  Vector x{2, 3, 5};
  Vector dx{1, 10, 100};
  expect_right_or_refused([&] { ebb::reverse<neighbours>(3, active(x, dx), x.data()); }, dx, {3, 52, 130});
}

TEST(Overlap, OfAPlainInputAndAnActiveOutput) {
  Vector x{2, 3, 5};
  Vector dx{0, 0, 1};
  const auto call = [&] { ebb::reverse<neighbours>(3, x.data(), ebb::active(x.data() + 1, dx.data() + 1, 2)); };
  expect_right_or_refused(call, dx, {0, 10, 6});
}

double with_scratch(const double* x, double* scratch) {
  scratch[0] *= x[0] * x[1];
  return scratch[0] * scratch[1];
}

TEST(Reverse, KeepsTheDerivativeOfWhatIsStoredInAPlainArgument) {
  Vector x{2, 3};
  Vector scratch{1, 5};
  for (const double start : {1, 6}) {
    Vector dx(2);
    EXPECT_EQ(ebb::reverse<with_scratch>(active(x, dx), scratch.data()), 30 * start);
    EXPECT_EQ(dx, (Vector{15 * start, 10 * start}));
  }
}

double cache = 1;
double table[2] = {2, 3};

double with_globals(double x) {
  cache *= x;
  return cache * table[1] * x;
}

TEST(Reverse, TakesAGlobalAsConstantUntilItIsWritten) {
  cache = 1;
  EXPECT_EQ(ebb::gradient<with_globals>(2.0), 12);
  EXPECT_EQ(ebb::gradient<with_globals>(2.0), 24);
  EXPECT_EQ(cache, 4);
}

struct View {
  const double* data;
  int size;
};

double through_view(View view) { return view.data[0] * view.data[view.size - 1]; }

TEST(Region, DeclaresMemoryInAGlobalOrBehindAField) {
  cache = 1;
  Vector d_table(2);
  ebb::reverse<with_globals>(2.0, ebb::region(table, d_table.data(), 2));
  EXPECT_EQ(d_table, (Vector{0, 4}));

  const Vector x{2, 9, 3};
  Vector dx(3);
  EXPECT_EQ(ebb::reverse<through_view>(View{x.data(), 3}, ebb::region(x.data(), dx.data(), 3)), 6);
  EXPECT_EQ(dx, (Vector{3, 0, 2}));
}

class Counted {
 public:
  explicit Counted(double value) : value_(value) { ++alive; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --alive; }
  double value() const { return value_; }

  static inline thread_local int alive = 0;

 private:
  double value_;
};

double guarded(const Vector& x, int& calls) {
  ++calls;
  const Counted first(x[0]);
  Vector products(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] < 0) throw std::domain_error("negative");
    products[i] = first.value() * x[i];
  }
  return products.back();
}

TEST(Effects, HappenOnce) {
  int calls = 0;
  const auto pullback = ebb::value_with_pullback<guarded>(Vector{2, 3}, calls).second;
  EXPECT_EQ(pullback(1), pullback(1));
  EXPECT_EQ(ebb::gradient<guarded>(Vector{2, 3}, calls), (Vector{3, 2}));
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(Counted::alive, 0);
}

TEST(Effects, AnExceptionPropagatesAndLeavesTheNextGradientRight) {
  int calls = 0;
  EXPECT_THROW(ebb::gradient<guarded>(Vector{2, 3, -1}, calls), std::domain_error);
  EXPECT_THROW(ebb::value_with_pullback<guarded>(Vector{2, 3, -1}, calls), std::domain_error);
  EXPECT_EQ(Counted::alive, 0);
  EXPECT_EQ(ebb::gradient<guarded>(Vector{2, 3, 5}, calls), (Vector{5, 0, 2}));
}

double descend(double x, int depth) { return depth == 0 ? x : descend(x, depth - 1) * (x / 2) + x; }

TEST(Reverse, RecursesTenThousandDeep) { EXPECT_EQ(ebb::gradient<descend>(2.0, 10000), 5001.0 * 10001); }

TEST(Threads, TakeGradientsAndShareAPullbackAtOnce) {
  int calls = 0;
  const auto shared = ebb::value_with_pullback<guarded>(Vector{2, 3}, calls).second;
  const auto work = [&](double id) {
    for (int round = 0; round < 200; ++round) {
      int own_calls = 0;
      EXPECT_EQ(ebb::gradient<guarded>(Vector{id, 3}, own_calls), (Vector{3, id}));
      EXPECT_EQ(shared(id), (Vector{3 * id, 2 * id}));
      Vector x{id, 3};
      Vector dx(2);
      double scratch[] = {1, 1};
      ebb::reverse<with_scratch>(active(x, dx), scratch);
      EXPECT_EQ(dx, (Vector{3, id}));
    }
  };
  std::vector<std::thread> threads(8);
  for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::thread(work, i);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
