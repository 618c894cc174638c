// Arguments as users build them, and as they get them wrong. Each gives the right derivative or throws, and nothing is
// written outside the caller's buffers.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <numeric>
#include <variant>
#include <vector>

namespace {

using Vector = std::vector<double>;

template <class Call>
void expect_refused(Call call, const char* words) {
  try {
    call();
    ADD_FAILURE() << "nothing is thrown for: " << words;
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

// ---- Counts ----

double descend(const double* x, int n) {
  if (n == 0) return 0;
  const double own[1] = {x[0]};
  return n == 1 ? x[0] : descend(own, 1) + descend(x + 1, n - 1);
}

struct View {
  const double* first;
  int size;
};

double total(const View& view, int depth) {
  return depth > 0 ? total(view, depth - 1) : std::accumulate(view.first, view.first + view.size, 0.0);
}

constexpr int kShapes = 9;

// In each of these ways, the sum of the first `n` elements, which is a multiple of four.
double sum_of(const double* x, const int* order, int n, int shape) {
  double sum = 0;
  if (shape == 0)
    for (int i = 0; i < n; ++i) sum += x[i];
  if (shape == 1)
    for (int i = 0; i < 4; ++i)
      for (int j = n / 4 - 1; j >= 0; --j) sum += x[4 * j + i];
  if (shape == 2)
    for (int i = 0; i < n; ++i) sum += x[order[i]];
  if (shape == 3)
    for (int i = -1; i <= n; ++i)
      if (i >= 0 && i < n) sum += x[i];
  if (shape == 4)
    for (int i = 0; i < 2 * n; ++i)
      if (i % 2 == 0) sum += x[i / 2];
  if (shape == 5) sum = descend(x, n);
  if (shape == 6) sum = total({x, n}, 2);
  if (shape == 7) {
    const Vector copy(x, x + n);
    sum = std::accumulate(copy.begin(), copy.end(), 0.0);
  }
  for (const double* next = x; shape == 8 && sum < n;) sum += *next++;
  return sum;
}

TEST(Count, IsCheckedInEveryShapeOfLoop) {
  constexpr int kSize = 40;
  const Vector x(kSize, 1);
  std::vector<int> order(kSize);
  std::iota(order.rbegin(), order.rend(), 0);
  for (int shape = 0; shape < kShapes; ++shape) {
    SCOPED_TRACE(shape);
    Vector dx(kSize);
    EXPECT_EQ(ebb::reverse<sum_of>(ebb::active(x.data(), dx.data(), kSize), order.data(), kSize, shape), kSize);
    EXPECT_EQ(dx, x);
    EXPECT_EQ(ebb::forward<sum_of>(ebb::active(x.data(), dx.data(), kSize), order.data(), kSize, shape).second, kSize);

    dx.back() = 100;
    const auto too_short = ebb::active(x.data(), dx.data(), kSize - 1);
    expect_refused([&] { ebb::reverse<sum_of>(too_short, order.data(), kSize, shape); }, "give a count");
    expect_refused([&] { ebb::forward<sum_of>(too_short, order.data(), kSize, shape); }, "give a count");
    EXPECT_EQ(dx.back(), 100);
  }
}

double pairs(const double* x) {
  const Vector held{x[0] * x[1]};
  return held[0] + x[2] * x[3];
}

double first_pairs(const double* x) {
  double dx[2] = {};
  ebb::reverse<pairs>(ebb::active(x, dx, 2));
  return dx[0];
}

TEST(Count, IsCheckedWithoutALoopAndNamesTheLine) {
  const double x[] = {1, 2, 3, 4};
  double dx[] = {1, 0, 100, 200};
  expect_refused([&] { ebb::reverse<pairs>(ebb::active(x, dx, 2)); }, "arguments_test.cpp:");
  expect_refused([&] { ebb::reverse<pairs>(ebb::active(x + 1, dx + 1, 0)); }, "give a count");
  expect_refused([&] { ebb::reverse<first_pairs>(ebb::active(x, dx, 4)); }, "give a count");
  expect_refused([&] { ebb::hessian<pairs>(ebb::wrt(x, 3)); }, "give a count");
  EXPECT_EQ(dx[2], 100);
}

double first_of_each(const Vector* rows, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += rows[i][0];
  return sum;
}

double table[4] = {1, 2, 3, 4};

double clears_table(double x) {
  const double product = x * table[0];
  std::fill_n(table, 4, 0.0);
  return product + table[0];
}

TEST(Count, IsCheckedOfObjectsAndRegions) {
  const Vector rows[] = {{1}, {2}};
  Vector d_rows[] = {{0}, {0}};
  expect_refused([&] { ebb::reverse<first_of_each>(ebb::active(rows, d_rows, 1), 2); }, "give a count");
  double d_table[] = {0, 0, 100, 200};
  try {
    ebb::reverse<clears_table>(5.0, ebb::region(table, d_table, 2));
    EXPECT_EQ(d_table[0], 5);
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): either outcome keeps the promise
  }
  EXPECT_EQ(d_table[2], 100);
}

// ---- Shadows under another name ----

double weighted(const double* x, const double* weights, int n, int step) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i] * x[i] * weights[i * step];
  return sum;
}

double rotated(const Vector& x, const Vector& weights) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * x[i] * weights[(i + 39) % x.size()];
  return sum;
}

Vector last_gradient(40, 1);
double damped(const Vector& x) { return rotated(x, last_gradient); }

TEST(Shadow, IsNotAlsoAPlainArgumentAGlobalOrAValue) {
  Vector x(40, 2);
  Vector dx(40, 1);
  const char* const words = "reaches a buffer for derivatives";
  expect_refused([&] { ebb::reverse<weighted>(ebb::active(x.data(), dx.data(), 40), dx.data(), 40, 1); }, words);
  expect_refused([&] { ebb::reverse<rotated>(ebb::active(x, dx), dx); }, words);
  expect_refused([&] { ebb::reverse<damped>(ebb::active(x, last_gradient)); }, words);
  expect_refused([&] { ebb::reverse<rotated>(ebb::active(x, x), dx); }, "a shadow overlaps");
  expect_refused([&] { ebb::reverse<weighted>(ebb::active(x.data(), &x[1], 4), dx.data(), 4, 1); },
                 "a shadow overlaps");
  // Forward mode only reads these directions.
  EXPECT_EQ(ebb::forward<rotated>(ebb::active(x, x), x).second, 40 * 16);
}

TEST(Shadow, MayLieBetweenTheElementsThatAreRead) {
  const double x[] = {1, 2};
  double record[] = {3, 0, 0, 5};
  EXPECT_EQ(ebb::reverse<weighted>(ebb::active(x, record + 1, 2), record, 2, 3), 23);
  EXPECT_EQ(Vector(record, record + 4), (Vector{3, 6, 20, 5}));
}

double doubles_first(Vector& a, const Vector& b) {
  a[0] *= 2;
  return b[0] * b[0];
}

double cross(const Vector& a, const Vector& b) { return a[0] * b[0] * b[0]; }

TEST(Alias, HasADerivativeForEachParameterUnlessItIsWritten) {
  Vector v{3};
  EXPECT_EQ(ebb::gradient<cross>(v, v), std::tuple(Vector{9}, Vector{18}));
  EXPECT_THROW(ebb::gradient<doubles_first>(v, v), std::invalid_argument);
  EXPECT_THROW(ebb::gradient<doubles_first>(v, ebb::wrt(v)), std::invalid_argument);
}

// ---- Constants as regions ----

const double kRates[2] = {3, 5};
constexpr double kScale = 7;
double discounted(double t) { return kScale * kRates[0] * t; }

double add_then_square(double& total, const double& term) {
  total += term;
  return term * term;
}

TEST(Alias, OfAScalarThatIsWrittenThrows) {
  double x = 2;
  double y = 3;
  EXPECT_EQ(std::get<1>(ebb::gradient<add_then_square>(x, y)), 6);
  EXPECT_THROW(ebb::gradient<add_then_square>(x, x), std::invalid_argument);
}

double clear_then_add(std::vector<double>& all, const double& term) {
  all[1] = 0;
  return all[0] + term;
}

TEST(Alias, OfAScalarThatIsWrittenWithItsOwnValueThrows) {
  double zero = 0;
  EXPECT_THROW(ebb::gradient<add_then_square>(zero, zero), std::invalid_argument);
  std::vector<double> all{1, 0};
  EXPECT_EQ(std::get<1>(ebb::gradient<clear_then_add>(all, zero)), 1);
  EXPECT_THROW(ebb::gradient<clear_then_add>(all, all[1]), std::invalid_argument);
}

double weigh_copy(const std::deque<double>& x) {
  const std::vector<double> copy(x.begin(), x.end());
  const std::deque<double> again = x;  // NOLINT(*-unnecessary-copy-initialization)
  double sum = 0;
  for (std::size_t i = 0; i < copy.size(); ++i) sum += static_cast<double>(i) * copy[i] * again[i];
  return sum;
}

TEST(Deque, HasItsBlocksElsewhereThanItsShadow) {
  std::deque<double> x(150, 0.5);
  x.push_front(0.5);
  std::deque<double> shadow(x.size());
  ebb::reverse<weigh_copy>(ebb::active(x, shadow));
  const std::deque<double> gradient = ebb::gradient<weigh_copy>(x);
  const ebb::Matrix<double> row = ebb::jacobian<weigh_copy>(x);
  for (std::size_t i = 0; i < x.size(); ++i) {
    EXPECT_EQ(shadow[i], i);
    EXPECT_EQ(gradient[i], i);
    EXPECT_EQ(row(0, i), i);
  }
  const std::deque<double> ones(x.size(), 1.0);
  EXPECT_EQ(ebb::forward<weigh_copy>(ebb::active(x, ones)).second, 150 * 151 / 2);
}

TEST(Region, MayBeAConstant) {
  double d_rates[2] = {};
  double d_scale = 0;
  EXPECT_EQ(ebb::reverse<discounted>(2.0, ebb::region(kRates, d_rates, 2), ebb::region(&kScale, &d_scale, 1)), 42);
  EXPECT_EQ(d_rates[0], 14);
  EXPECT_EQ(d_scale, 6);
}

// ---- Capacity ----

double appends(std::vector<Vector>& rows) {
  rows[0].push_back(rows[0][0] * rows[1][0]);
  rows.push_back({rows[0].back()});
  return rows.back()[0] * rows[0].back();
}

void squares(Vector& x) {
  for (double& each : x) each *= each;
}

TEST(Capacity, IsGivenToAShadowOnlyIfTheVectorMayGrow) {
  std::vector<Vector> rows{{2}, {3}};
  rows.reserve(8);
  rows[0].reserve(8);
  auto d_rows = ebb::zero_like(rows);
  EXPECT_EQ(ebb::reverse<appends>(ebb::active(rows, d_rows)), 36);
  EXPECT_EQ(ebb::flatten(d_rows), (Vector{36, 24}));

  Vector x{2, 3};
  x.reserve(8);
  Vector dx{1, 1};
  const double* kept = dx.data();
  ebb::reverse<squares>(ebb::active(x, dx));
  EXPECT_EQ(dx.data(), kept);
  EXPECT_EQ(dx, (Vector{4, 6}));
}

// ---- Owners, and dynamic types ----

struct Module {
  Module() = default;
  Module(const Module&) = default;
  Module& operator=(const Module&) = default;
  virtual ~Module() = default;
  virtual double apply(double x) const { return x + bias; }
  double bias = 0;
};

struct Named {
  virtual ~Named() = default;
  int id = 0;
};

struct Scale : Named, Module {
  explicit Scale(double weight) : weights{weight} {}
  double apply(double x) const override { return weights[0] * x + bias; }
  Vector weights;
};

struct Cube : Module {
  double apply(double x) const override { return x * bias * bias * bias; }
};

struct Net {
  Net(double first, double second) {
    layers.push_back(std::make_unique<Scale>(first));
    layers.push_back(std::make_unique<Scale>(second));
  }
  Net(const Net&) = delete;
  Net& operator=(const Net&) = delete;

  double loss(double x) const {
    for (const auto& layer : layers) x = layer->apply(x);
    return x;
  }

  std::vector<std::unique_ptr<Module>> layers;
};

double at_two(const Module& module) { return module.apply(2); }

TEST(Owner, HasTheParametersOfItsDynamicType) {
  Net net(2, 5);
  Net d_net(0, 0);
  EXPECT_EQ(ebb::reverse<&Net::loss>(ebb::active(net, d_net), 3.0), 30);
  EXPECT_EQ(ebb::flatten(d_net), (Vector{5, 15, 1, 6}));
  EXPECT_TRUE(ebb::check_gradient<&Net::loss>(ebb::active(net, d_net), 3.0));
  ebb::update(net, d_net, 1);
  EXPECT_EQ(ebb::flatten(net), (Vector{5, 17, 1, 11}));

  d_net.layers[0] = std::make_unique<Cube>();
  expect_refused([&] { ebb::reverse<&Net::loss>(ebb::active(net, d_net), 3.0); }, "dynamic types");
}

TEST(Base, KeepsItsDynamicTypeInEveryOperator) {
  Cube cube;
  cube.bias = 3;
  Module& base = cube;
  EXPECT_EQ(ebb::gradient<at_two>(ebb::wrt(base)).bias, 54);
  EXPECT_EQ(ebb::jacobian<at_two>(ebb::wrt(base))(0, 0), 54);
  EXPECT_EQ(ebb::hessian<at_two>(ebb::wrt(base))(0, 0), 36);
  Module direction;
  direction.bias = 1;
  EXPECT_EQ(ebb::value_with_differential<at_two>(ebb::wrt(base)).second(direction), 54);
  EXPECT_TRUE(ebb::check_gradient<at_two>(ebb::wrt(base)));

  const Scale scale(4);
  const Module& larger = scale;
  const auto jacobian = ebb::jacobian<at_two>(ebb::wrt(larger));
  EXPECT_EQ(Vector(jacobian.data(), jacobian.data() + jacobian.size()), (Vector{1, 2}));
  expect_refused([&] { ebb::gradient<at_two>(ebb::wrt(larger)); }, "dynamic types");
}

struct Shared {
  double value = 0;
};
struct Left : virtual Shared {};
struct Mixed : Left {
  std::variant<int, Vector> choice;
  std::multimap<int, double> quotes;
};

double product_of(const Mixed& mixed) {
  return mixed.value * std::get<1>(mixed.choice)[0] * mixed.quotes.rbegin()->second;
}

TEST(Owner, MayBeAVirtualBaseAVariantOrAMultimap) {
  Mixed mixed;
  mixed.value = 2;
  mixed.choice = Vector{3};
  mixed.quotes = {{1, 4}, {1, 5}};
  Mixed d_mixed = ebb::zero_like(mixed);
  ebb::reverse<product_of>(ebb::active(mixed, d_mixed));
  EXPECT_EQ(ebb::flatten(d_mixed), (Vector{15, 10, 0, 6}));
}

struct Borrower {
  double weight;
  std::shared_ptr<double> shared;
};

double borrows(const Borrower& borrower) { return borrower.weight * *borrower.shared; }
double corner(double* const* rows) { return rows[0][0]; }

TEST(Pointer, LeadsToConstantsUnlessTheShadowHasItsOwn) {
  const Borrower borrower{2, std::make_shared<double>(3)};
  Borrower same = ebb::zero_like(borrower);
  ebb::reverse<borrows>(ebb::active(borrower, same));
  EXPECT_EQ(same.weight, 3);

  Borrower own{0, std::make_shared<double>(0)};
  expect_refused([&] { ebb::reverse<borrows>(ebb::active(borrower, own)); }, "extent is not known");
  ebb::reverse<borrows>(ebb::active(borrower, own), ebb::region(borrower.shared.get(), own.shared.get(), 1));
  EXPECT_EQ(*own.shared, 2);

  double* rows[] = {borrower.shared.get()};
  double* d_rows[] = {own.shared.get()};
  expect_refused([&] { ebb::reverse<corner>(ebb::active(rows, d_rows, 1)); }, "extent is not known");
}

}  // namespace
