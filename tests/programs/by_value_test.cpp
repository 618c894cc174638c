// gradient, value_and_gradient and value_with_pullback. The numbers are small integers and halves, so they are exact.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <list>
#include <map>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;
using std::tuple;

double cubic(double x, double y) { return x * x * y; }

TEST(Gradient, IsATupleForSeveralArguments) {
  EXPECT_EQ(ebb::gradient<cubic>(3.0, 5.0), tuple(30.0, 9.0));
  const auto [value, gradient] = ebb::value_and_gradient<cubic>(3.0, 5.0);
  EXPECT_EQ(value, 45);
  EXPECT_EQ(gradient, tuple(30.0, 9.0));
}

TEST(Gradient, ConvertsArgumentsAsACallDoes) {
  static_assert(std::is_same_v<decltype(ebb::gradient<cubic>(3, 5.0F)), tuple<double, double>>);
  EXPECT_EQ(ebb::gradient<cubic>(3, 5.0F), tuple(30.0, 9.0));
}

TEST(Gradient, IsOfTheSelectedArgumentsAlone) {
  const double y = 5;
  EXPECT_EQ(ebb::gradient<cubic>(3.0, ebb::wrt(y)), 9);
  EXPECT_EQ(ebb::gradient<cubic>(ebb::wrt(3.0), y), 30);
}

float power(float x, int n, bool negate, const std::string& label) {
  float result = static_cast<float>(label.size());
  for (int i = 0; i < n; ++i) result *= x;
  return negate ? -result : result;
}

TEST(Gradient, PassesOverWhatIsNotFloating) {
  const auto derivative = ebb::gradient<power>(2.0F, 3, true, "ab");
  static_assert(std::is_same_v<decltype(derivative), const float>);
  EXPECT_EQ(derivative, -24);
}

long double mixed(float a, const double& b, long double c) noexcept { return a * b * c; }

TEST(Gradient, HasTheTypeOfEachParameter) {
  EXPECT_EQ(ebb::gradient<mixed>(2.0, 3.0, 5.0), (tuple<float, double, long double>(15, 10, 6)));
}

template <class T>
T square(T x) {
  return x * x;
}

double overloaded(double x) { return 2 * x; }
double overloaded(double x, double y) { return overloaded(x) * y; }

TEST(Gradient, OfTemplateInstancesAndOverloads) {
  EXPECT_EQ(ebb::gradient<square<double>>(3.0), 6);
  EXPECT_EQ(ebb::gradient<square<float>>(4.0F), 8);
  EXPECT_EQ(ebb::gradient<static_cast<double (*)(double)>(overloaded)>(3.0), 2);
  EXPECT_EQ(ebb::gradient<static_cast<double (*)(double, double)>(overloaded)>(3.0, 5.0), tuple(10.0, 6.0));
}

double dot(const Vector& a, const Vector& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i] * static_cast<double>(i + 1);
  return sum;
}

TEST(Gradient, OfVectors) {
  EXPECT_EQ(ebb::gradient<dot>(Vector{1, 2}, Vector{3, 4}), tuple(Vector{3, 8}, Vector{1, 4}));
  EXPECT_EQ(ebb::gradient<dot>(Vector{}, Vector{}), tuple(Vector{}, Vector{}));
}

TEST(Gradient, GivesAnObjectThatIsPassedTwiceTwoDerivatives) {
  const Vector a{1, 2};
  EXPECT_EQ(ebb::gradient<dot>(a, a), tuple(Vector{1, 4}, Vector{1, 4}));
  EXPECT_EQ(ebb::gradient<dot>(ebb::wrt(a), a), (Vector{1, 4}));
}

double consumes(Vector values) {
  for (double& value : values) value *= value;
  values.push_back(values[0] * values[1]);
  return values.back();
}

TEST(Gradient, LeavesAnArgumentThatIsCopiedAlone) {
  const Vector values{2, 3};
  EXPECT_EQ(ebb::gradient<consumes>(values), (Vector{36, 24}));
  EXPECT_EQ(values, (Vector{2, 3}));
}

double doubles_then_multiplies(Vector& values, double& scale) {
  for (double& value : values) value *= 2;
  scale += 1;
  return scale * values[0] * values[1];
}

TEST(Gradient, IsWithRespectToTheInitialContentsOfWhatIsWritten) {
  Vector values{2, 3};
  double scale = 1;
  EXPECT_EQ(ebb::gradient<doubles_then_multiplies>(values, scale), tuple(Vector{24, 16}, 24.0));
  EXPECT_EQ(values, (Vector{4, 6}));
  EXPECT_EQ(scale, 2);
}

using Pairs = std::array<std::array<float, 2>, 2>;

double nested(const std::vector<Vector>& rows, const Pairs& pairs) {
  double sum = 0;
  for (const Vector& row : rows)
    for (const double value : row) sum += value * value;
  return sum * pairs[1][0];
}

TEST(Gradient, OfNestedContainers) {
  const auto [d_rows, d_pairs] = ebb::gradient<nested>(std::vector<Vector>{{1}, {}, {2, 3}}, Pairs{{{9, 9}, {2, 9}}});
  EXPECT_EQ(d_rows, (std::vector<Vector>{{4}, {}, {8, 12}}));
  EXPECT_EQ(d_pairs, (Pairs{{{0, 0}, {14, 0}}}));
}

double linked(const std::list<double>& values, const std::map<int, double>& weights) {
  double sum = 0;
  for (const double value : values) sum += value * weights.at(7);
  return sum;
}

TEST(Gradient, OfNodeContainers) {
  const auto [d_values, d_weights] =
      ebb::gradient<linked>(std::list<double>{1, 2}, std::map<int, double>{{1, 9}, {7, 5}});
  EXPECT_EQ(d_values, (std::list<double>{5, 5}));
  EXPECT_EQ(d_weights, (std::map<int, double>{{1, 0}, {7, 3}}));
}

class Line {
 public:
  Line(Vector weights, double bias) : weights_(std::move(weights)), bias_(bias) {}

  double loss(const Vector& x, double target) const {
    const double error = predict(x) - target;
    return error * error;
  }
  double step(double x) {
    ++calls_;
    return bias_ *= x;
  }
  static double twice(double x) { return 2 * x; }

  auto fields() const { return tuple(weights_, bias_, calls_, name_); }

 private:
  double predict(const Vector& x) const { return weights_[0] * x[0] + weights_[1] * x[1] + bias_; }

  Vector weights_;
  double bias_;
  int calls_ = 7;
  std::string name_ = "a name too long to be kept in place";
};

TEST(Gradient, OfAClassIsACopyWithItsFloatingFieldsReplaced) {
  const Line line({1, 2}, 3);
  const Line derivative = ebb::gradient<&Line::loss>(ebb::wrt(line), Vector{4, 5}, 16.0);
  EXPECT_EQ(derivative.fields(), Line({8, 10}, 2).fields());
}

TEST(Gradient, TakesAClassAsConstantUnlessItIsSelected) {
  const Line line({1, 2}, 3);
  EXPECT_EQ(ebb::gradient<&Line::loss>(line, Vector{4, 5}, 16.0), tuple(Vector{2, 4}, -2.0));
  EXPECT_EQ(ebb::gradient<&Line::loss>(&line, Vector{4, 5}, 16.0), tuple(Vector{2, 4}, -2.0));
  EXPECT_EQ(ebb::gradient<&Line::twice>(1.0), 2);
}

TEST(Gradient, OfAMethodThatChangesItsObject) {
  Line line({}, 3);
  const auto [d_line, dx] = ebb::gradient<&Line::step>(ebb::wrt(line), ebb::wrt(5.0));
  EXPECT_EQ(std::get<1>(d_line.fields()), 5);
  EXPECT_EQ(dx, 3);
  EXPECT_EQ(std::get<1>(line.fields()), 15);
  EXPECT_EQ(std::get<2>(line.fields()), 8);
}

TEST(Pullback, ScalesByItsCotangentEveryTime) {
  const auto [value, pullback] = ebb::value_with_pullback<cubic>(3.0, 5.0);
  EXPECT_EQ(value, 45);
  EXPECT_EQ(pullback(0.5), tuple(15.0, 4.5));
  EXPECT_EQ(pullback(-1), tuple(-30.0, -9.0));
  EXPECT_EQ(pullback(0), tuple(0.0, 0.0));
}

TEST(Pullback, OutlivesItsArgumentsAndMayBeMoved) {
  const auto record = [](double first) {
    Vector a{first, 2};
    Vector b{3, 4};
    auto pullback = ebb::value_with_pullback<dot>(a, b).second;
    a.assign(2, NAN);
    b.assign(2, NAN);
    return pullback;
  };
  std::vector pullbacks{record(1)};
  for (int i = 2; i < 8; ++i) pullbacks.push_back(record(i));
  for (int round = 0; round < 2; ++round)
    for (int i = 1; i < 8; ++i) EXPECT_EQ(pullbacks[i - 1](2), tuple(Vector{6, 16}, Vector{2.0 * i, 8}));
}

TEST(Pullback, OfAFunctionThatAllocates) {
  const auto pullback = ebb::value_with_pullback<consumes>(Vector{2, 3}).second;
  EXPECT_EQ(pullback(1), (Vector{36, 24}));
  EXPECT_EQ(ebb::gradient<consumes>(Vector{1, 1}), (Vector{2, 2}));
  EXPECT_EQ(pullback(0.5), (Vector{18, 12}));
}

struct Motion {
  double position;
  int steps;
  float speed;
};

Motion advance(double x, double v) { return {x + 2 * v, 2, static_cast<float>(v * v)}; }

TEST(Pullback, OfAStruct) {
  const auto [motion, pullback] = ebb::value_with_pullback<advance>(1.0, 3.0);
  EXPECT_EQ(tuple(motion.position, motion.steps, motion.speed), tuple(7.0, 2, 9.0F));
  EXPECT_EQ(pullback({1, 0, 0}), tuple(1.0, 2.0));
  EXPECT_EQ(pullback({0, 0, 1}), tuple(0.0, 6.0));
}

Vector scaled(const Vector& x, double scale) {
  Vector result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) result[i] = scale * x[i];
  return result;
}

Vector squared_in_place(Vector x) {
  for (double& value : x) value *= value;
  return x;
}

TEST(Pullback, OfAVector) {
  const auto [value, pullback] = ebb::value_with_pullback<scaled>(Vector{1, 2}, 3.0);
  EXPECT_EQ(value, (Vector{3, 6}));
  EXPECT_EQ(pullback({1, 10}), tuple(Vector{3, 30}, 21.0));
  EXPECT_THROW(pullback({1}), std::invalid_argument);
  EXPECT_EQ(pullback({0, 1}), tuple(Vector{0, 3}, 2.0));
  EXPECT_EQ(ebb::value_with_pullback<squared_in_place>(Vector{2, 3}).second({1, 10}), (Vector{4, 60}));
}

}  // namespace
