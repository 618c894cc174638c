// Tensors as values in ordinary code: copies, containers, loops over elements, models and the operators.
#include <ebb/tensor.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "scoped_budget.h"

using Tensor = ebb::Tensor<double>;
using Vector = std::vector<double>;

Vector elements(const Tensor& x) { return {x.data(), x.data() + x.size()}; }
Tensor row(const Vector& values) { return {{values.size()}, values}; }

// Compares the gradient, and a pullback's second answer, with central differences.
template <auto F>
void expect_right_gradient() {
  const Vector at{0.5, -1.25, 2, 0.75};
  const Tensor x = row(at);
  const auto [value, gradient] = ebb::value_and_gradient<F>(x);
  const auto [same, pullback] = ebb::value_with_pullback<F>(x);
  pullback(3);
  const Tensor again = pullback(1);
  EXPECT_EQ(value, F(x));
  EXPECT_EQ(same, value);
  EXPECT_EQ(elements(x), at);
  for (std::size_t i = 0; i < at.size(); ++i) {
    Vector above = at;
    Vector below = at;
    above[i] += 1e-6;
    below[i] -= 1e-6;
    const double expected = (F(row(above)) - F(row(below))) / 2e-6;
    EXPECT_NEAR(gradient(i), expected, 1e-6 * (1 + std::abs(expected))) << i;
    EXPECT_EQ(again(i), gradient(i)) << i;
  }
}

double copies_and_moves(Tensor x) {
  Tensor y = x;
  Tensor z = std::move(y);
  y = z * x;
  std::swap(x, y);
  for (int i = 0; i < 3; ++i) x += tanh(x) * y;
  z = Tensor({4}, 2.0);
  return sum(x * z).item();
}

TEST(TensorValues, FollowCopiesAndMoves) { expect_right_gradient<copies_and_moves>(); }

double in_vectors(const Tensor& x) {
  std::vector<Tensor> parts = split(x, 2);
  for (int i = 0; i < 5; ++i) parts.push_back(parts.back() * parts[i]);
  parts.erase(parts.begin());
  return mean(concat(parts)).item() + sum(ebb::stack({x, x * x})).item();
}

TEST(TensorValues, FollowRelocation) { expect_right_gradient<in_vectors>(); }

double element_loops(const Tensor& x) {
  Tensor y = sin(x);
  for (int i = 1; i < 4; ++i) y(i) *= y(i - 1) + x(i);
  const Tensor before = y;
  double* p = y.data();
  p[0] = 3;
  const Tensor product = y * before;
  p[1] = product(2) * x.data()[0];
  double total = 0;
  for (std::size_t i = 0; i < y.size(); ++i) total += p[i] * product(i);
  Tensor moved = std::move(y);
  moved(3) *= total;
  return sum(moved * x).item();
}

TEST(TensorValues, MixWithLoopsOverElements) { expect_right_gradient<element_loops>(); }

double built_from_scalars(const Tensor& x) {
  const Tensor listed({2}, {x(0) * x(1), 2});
  const Tensor filled({2}, x(2));
  auto written = ebb::uninitialized<double>({2});
  for (int i = 0; i < 2; ++i) written(i) = x(3) * (i + 1);
  return sum(listed * filled * written / x(0)).item();
}

TEST(TensorValues, AreBuiltFromScalars) { expect_right_gradient<built_from_scalars>(); }

struct Layer {
  virtual ~Layer() = default;
  virtual Tensor apply(const Tensor& x) const = 0;
};

struct Gate : Layer {
  explicit Gate(Tensor given) : weights(std::move(given)) {}
  Tensor apply(const Tensor& x) const override { return x * sigmoid(weights); }
  Tensor weights;
};

Tensor cached;

Tensor power(const Tensor& x, int n) { return n == 0 ? Tensor({}, 1.0) : x * power(x, n - 1); }

double in_other_constructs(const Tensor& x) {
  const std::unique_ptr<Layer> layer = std::make_unique<Gate>(x);
  const std::function<Tensor(const Tensor&)> shift = [x](const Tensor& y) { return y + x; };
  std::optional<Tensor> result;
  cached = power(x, 3);
  try {
    result = layer->apply(shift(cached));
    result = *result + Tensor({3});
  } catch (const std::invalid_argument&) {
    *result *= x(0);
  }
  return sum(*result).item();
}

TEST(TensorValues, PassThroughTheRestOfTheLanguage) { expect_right_gradient<in_other_constructs>(); }

double with_constants(const Tensor& x, const Tensor& shares, bool picks_constant) {
  const Tensor frozen = ebb::without_derivative(x);
  const double* either = picks_constant ? shares.data() : x.data();
  Tensor changing = x;
  if (picks_constant) changing = frozen;
  return sum(x * frozen * shares).item() + frozen(0) + 100 * either[1] + 1000 * std::as_const(changing)(0);
}

TEST(TensorValues, AreConstantsEvenWhereTheyShareABuffer) {
  const Tensor x = row({2, 3});
  EXPECT_EQ(elements(ebb::gradient<with_constants>(ebb::wrt(x), Tensor(x), true)), (Vector{4, 9}));
  EXPECT_EQ(elements(ebb::gradient<with_constants>(ebb::wrt(x), Tensor(x), false)), (Vector{1004, 109}));
}

double product(const Tensor& x, const Tensor& y) { return sum(x * x * y).item(); }

TEST(TensorOperators, GiveEachParameterItsOwnDerivative) {
  Tensor x = row({2, 3});
  for (int exposed = 0; exposed < 2; ++exposed) {
    const auto [dx, dy] = ebb::gradient<product>(x, x);
    EXPECT_EQ(elements(dx), (Vector{8, 18}));
    EXPECT_EQ(elements(dy), (Vector{4, 9}));
    EXPECT_EQ(elements(ebb::gradient<product>(ebb::wrt(x), x)), (Vector{8, 18}));
    x(0) = 2;
  }
}

void scale_in_place(Tensor& x, const Tensor& y) {
  x *= y;
  x(0) = 1;
}

TEST(TensorOperators, WorkInPlace) {
  Tensor x = row({2, 3});
  const Tensor y = row({5, 7});
  Tensor dx = row({1, 10});
  Tensor dy = row({100, 100});
  ebb::reverse<scale_in_place>(ebb::active(x, dx), ebb::active(y, dy));
  EXPECT_EQ(elements(x), (Vector{1, 21}));
  EXPECT_EQ(elements(dx), (Vector{0, 70}));
  EXPECT_EQ(elements(dy), (Vector{100, 130}));
  dy = row({1});
  EXPECT_THROW(ebb::reverse<scale_in_place>(ebb::active(x, dx), ebb::active(y, dy)), ebb::ShapeError);
}

std::vector<Tensor> several(const Tensor& x) {
  Tensor written = x;
  written(0) *= 2;
  return {x * x, written, Tensor({1}, 5.0)};
}

TEST(TensorOperators, PullBackListsOfTensors) {
  const auto [value, pullback] = ebb::value_with_pullback<several>(row({2, 3}));
  EXPECT_EQ(elements(value[1]), (Vector{4, 3}));
  EXPECT_EQ(elements(pullback({row({1, 1}), row({10, 10}), row({1})})), (Vector{24, 16}));
  EXPECT_THROW(pullback({row({1}), Tensor(), Tensor()}), ebb::ShapeError);
  EXPECT_THROW(pullback({Tensor(), Tensor(), row({1, 1})}), ebb::ShapeError);
  EXPECT_THROW(pullback({Tensor()}), std::invalid_argument);
  EXPECT_EQ(elements(pullback({Tensor(), Tensor(), Tensor()})), (Vector{0, 0}));
}

Tensor shifted(const Tensor& x) { return x + 1; }

TEST(TensorOperators, ShareACotangentOnlyWhereThatIsSafe) {
  const auto [value, pullback] = ebb::value_with_pullback<shifted>(row({2, 3}));
  Tensor cotangent = row({5, 7});
  const Tensor shared = pullback(cotangent);
  EXPECT_EQ(shared.data(), std::as_const(cotangent).data());
  double* kept = cotangent.data();
  const Tensor copied = pullback(cotangent);
  kept[0] = 0;
  EXPECT_EQ(elements(shared), (Vector{5, 7}));
  EXPECT_EQ(elements(copied), (Vector{5, 7}));
}

struct Model {
  std::vector<Tensor> layers;
  Tensor unused;
  double gain;
  [[no_derivative]] Tensor mask;

  double loss(const Tensor& input) const {
    Tensor hidden = input;
    for (const Tensor& layer : layers) hidden = hidden * layer * mask;
    return gain * sum(hidden).item() + mask(0);
  }
};

Model make_model() { return {{row({1, 2}), row({3, 4})}, row({9}), 2, row({1, 2})}; }

TEST(TensorModels, HaveDerivativesOfTheirOwnType) {
  const Model model = make_model();
  const Model d = ebb::gradient<&Model::loss>(ebb::wrt(model), row({1, 1}));
  EXPECT_EQ(ebb::flatten(d), (Vector{6, 32, 2, 16, 0, 35}));
  EXPECT_EQ(elements(d.mask), (Vector{0, 0}));
  EXPECT_THROW(ebb::gradient<&Model::loss>(ebb::wrt(model), row({1, 1, 1})), ebb::ShapeError);
}

TEST(TensorModels, AreUpdatedWithoutChangingTheirCopies) {
  const Model original = make_model();
  Model model = original;
  Model step = ebb::zero_like(model);
  EXPECT_EQ(ebb::flatten(step), Vector(6));
  ebb::unflatten(step, Vector{1, 2, 3, 4, 5, 6});
  ebb::update(model, step, 10);
  EXPECT_EQ(ebb::flatten(model), (Vector{11, 22, 33, 44, 59, 62}));
  model = original;
  ebb::for_each_parameter(model, std::as_const(step), [](double& value, double change) { value -= change; });
  EXPECT_EQ(ebb::flatten(model), (Vector{0, 0, 0, 0, 4, -4}));
  EXPECT_EQ(ebb::flatten(original), (Vector{1, 2, 3, 4, 9, 2}));
  step.unused = row({1, 2});
  EXPECT_THROW(ebb::update(model, step, 1), ebb::ShapeError);
}

// Each step leaves one tensor of 32 kB to two closures, and hands a third the program's own 512 kB.
double squashed(Tensor x, const Tensor& weights) {
  for (int i = 0; i < 100; ++i) x = tanh(matmul(x, weights));
  return sum(x).item();
}

TEST(Budget, CountsEachTensorThatOnlyTheTapeKeepsOnce) {
  const Tensor x({16, 256}, 0.5);
  const Tensor weights({256, 256}, 1.0 / 256);
  const auto pull = [&](std::size_t bytes) {
    const Budget budget(bytes);
    Tensor dx;
    ebb::reverse<squashed>(ebb::active(x, dx), weights);
    return sum(dx).item();
  };
  const auto push = [&](std::size_t bytes) {
    const Budget budget(bytes);
    const Tensor dx(x.shape(), 1.0);
    const auto [value, tangent] = ebb::forward<squashed>(ebb::active(x, dx), weights);
    return tangent;
  };
  EXPECT_THROW(pull(3'000'000), ebb::OutOfTape);
  EXPECT_THROW(push(3'000'000), ebb::OutOfTape);
  EXPECT_NEAR(pull(4'100'000), push(8'000'000), 1e-9);
}

double squares_of_all(const std::vector<Tensor>& weights) {
  double total = 0;
  for (const Tensor& each : weights) total += sum(each * each).item();
  return total;
}

double squares_with_one_more(std::vector<Tensor>& weights) {
  weights.push_back(weights[0] * 2);
  return squares_of_all(weights);
}

TEST(TensorModels, MayBeInAVectorWithSpareCapacity) {
  std::vector<Tensor> weights(3, row({1, 2}));
  weights.reserve(8);
  const Vector expected{2, 4, 2, 4, 2, 4};
  auto d = ebb::zero_like(weights);
  ebb::reverse<squares_of_all>(ebb::active(weights, d));
  EXPECT_EQ(ebb::flatten(d), expected);
  const auto jacobian = ebb::jacobian<squares_of_all>(weights);
  EXPECT_EQ(Vector(jacobian.data(), jacobian.data() + jacobian.size()), expected);
  EXPECT_EQ(ebb::flatten(ebb::gradient<squares_with_one_more>(weights)), (Vector{10, 20, 2, 4, 2, 4}));
}

double through_floats(const Tensor& x) {
  const auto narrow = ebb::cast<float>(x);
  return sum(ebb::cast<double>(narrow * narrow)).item();
}

TEST(TensorModels, AreCheckedThroughACastToFloat) {
  EXPECT_TRUE(ebb::check_gradient<through_floats>(row({0.3, 0.99, 1.7})));
}
