// Forward mode on tensors, against reverse mode: for any v and w, w . (J v) = (J' w) . v.
#include <ebb/tensor.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <vector>

namespace {

using Tensor = ebb::Tensor<double>;

Tensor filled(const ebb::Shape& shape, double phase) {
  Tensor x = ebb::zeros<double>(shape);
  std::vector<double> values(x.size());
  for (double& value : values) value = 1.5 + std::sin(phase += 1.7);
  return {shape, values};
}

// x is (2, 5, 4, 3), and y is (3). Each result has another operation, with each choice of constant operands.
std::vector<Tensor> everything(const Tensor& x, const Tensor& y) {
  const Tensor c = filled({3}, 4);
  const Tensor rows = reshape(x, {40, 3});
  const Tensor filter = reshape(ebb::stack({y, c * y, y * y, c}), {2, 2, 3, 1});
  Tensor edited = x;
  edited(1, 2, 3, 0) = y(1) * std::as_const(x)(0, 0, 0, 0);
  std::vector<Tensor> results = split(x, 2, 2);
  for (const Tensor& more : {x + y,
                             c + x,
                             y + filled({2, 3}, 1),
                             x - y,
                             c - x,
                             x * y,
                             x / y,
                             c / x,
                             x / c,
                             pow(x, y),
                             pow(c, x),
                             -x,
                             abs(x - c),
                             sqrt(x),
                             exp(x),
                             log(x),
                             tanh(x),
                             sigmoid(x),
                             sin(x),
                             cos(x),
                             relu(x - c),
                             minimum(x, y),
                             maximum(c, x),
                             sum(x, {1, 2}),
                             mean(x, 0, ebb::keep_dims),
                             min(x, 1),
                             max(ebb::concat({x, x}), {0, 3}),
                             transpose(x),
                             max_pool(x, {3, 2}, {2, 1}, ebb::Padding::same),
                             avg_pool(x, {2, 2}, {2, 2}),
                             unstack(x, 3)[1],
                             matmul(rows, transpose(rows)),
                             matmul(reshape(c, {1, 3}), transpose(rows)),
                             conv(x, filter, {1, 1}, ebb::Padding::same),
                             softmax_cross_entropy(rows, rows * y),
                             ebb::full<double>({2}, y(0)),
                             Tensor({2}, {y(2), 1.0}),
                             edited * x,
                             c})
    results.push_back(more);
  return results;
}

template <class T>
double dot(const T& a, const T& b) {
  const std::vector<double> left = ebb::flatten(a);
  return std::inner_product(left.begin(), left.end(), ebb::flatten(b).begin(), 0.0);
}

TEST(TensorForward, AgreesWithReverse) {
  const Tensor x = filled({2, 5, 4, 3}, 0);
  const Tensor y = filled({3}, 1);
  const Tensor dx = filled(x.shape(), 2);
  const Tensor dy = filled(y.shape(), 3);
  const auto [values, tangents] = ebb::forward<everything>(ebb::active(x, dx), ebb::active(y, dy));
  const auto [same, pullback] = ebb::value_with_pullback<everything>(x, y);
  EXPECT_EQ(ebb::flatten(values), ebb::flatten(same));
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::vector<Tensor> weights(values.size());
    weights[i] = filled(values[i].shape(), 5);
    const auto [by_x, by_y] = pullback(weights);
    const double expected = dot(by_x, dx) + dot(by_y, dy);
    EXPECT_NEAR(dot(weights[i], tangents[i]), expected, 1e-11 * (1 + std::fabs(expected))) << "result " << i;
  }
}

void step(Tensor& state, const ebb::Tensor<float>& rate) { state = state * ebb::cast<double>(rate); }

TEST(TensorForward, LeavesTheTangentOfAChangedArgument) {
  Tensor state({2}, {2, 3});
  Tensor tangent({2}, {1, 0});
  ebb::forward<step>(ebb::active(state, tangent), ebb::active(ebb::full<float>({}, 5), ebb::full<float>({}, 1)));
  EXPECT_EQ(ebb::flatten(tangent), (std::vector<double>{7, 3}));
}

struct Layer {
  Tensor weights;
  double bias;
};

// The sum of 3 p^2 over the parameters p.
double regularised(const Layer& layer) {
  Layer squares = layer;
  ebb::for_each_parameter(squares, [](double& parameter) { parameter *= parameter; });
  ebb::update(squares, Layer(squares), 2);
  return sum(squares.weights).item() + squares.bias;
}

TEST(TensorForward, GoesThroughWalksOverParameters) {
  const Layer layer{Tensor({2}, {2, 3}), 5};
  EXPECT_EQ(ebb::flatten(ebb::gradient<regularised>(ebb::wrt(layer))), (std::vector<double>{12, 18, 30}));
  const Layer direction{Tensor({2}, {2, 3}), 5};
  EXPECT_EQ(ebb::forward<regularised>(ebb::active(layer, direction)).second, 2 * regularised(layer));
}

// Argument-dependent lookup also finds Ebb's operators of these names.
double forward(const Layer& layer, const Tensor& /*input*/) { return regularised(layer); }
double hessian(const Layer& layer, const Tensor& /*input*/) { return -regularised(layer); }

TEST(TensorForward, LeavesTheProgramsOwnNamesAlone) {
  Layer layer{Tensor({2}, {2, 3}), 5};
  Tensor input({2}, {1, 1});
  EXPECT_EQ(forward(layer, input), -hessian(layer, input));
}

Tensor cubes(const Tensor& x) { return x * x * x; }

TEST(TensorForward, HasJacobiansAndDifferentials) {
  const Tensor x({2}, {2, 3});
  EXPECT_EQ(ebb::flatten(ebb::jacobian<cubes>(x)), (std::vector<double>{12, 0, 0, 27}));
  EXPECT_EQ(ebb::flatten(ebb::value_with_differential<cubes>(x).second(x)), (std::vector<double>{24, 81}));
}

// A closure can compute with the zeros that it is given where no derivative has arrived, and can tell them.
struct Parts {
  Tensor twice;
  std::vector<Tensor> rest;
};

Parts parts(const Tensor& x, const Tensor& y) { return {x * 2, {x * y, x * 5}}; }

int g_nulls = 0;

[[derivative_of(parts)]] auto parts_derivative(const Tensor& x, const Tensor& y) {
  const auto differential = [x, y](const Tensor& dx, const Tensor& dy, ebb::Wanted /*wanted*/) {
    g_nulls = dx.is_null() + dy.is_null();
    return Parts{dx * 2, {dx * y + x * dy, dx * 5}};
  };
  const auto pullback = [x, y](Parts v) {
    g_nulls = v.twice.is_null() + v.rest[0].is_null() + v.rest[1].is_null();
    v.twice(0) += 10 * v.rest[0](0);
    ebb::update(v.rest[1], v.rest[0], 100);
    return std::tuple{v.twice * 2 + v.rest[0] * y + v.rest[1] * 5, v.rest[0] * x};
  };
  return ebb::with_derivatives(parts(x, y), differential, pullback);
}

double one_part(const Tensor& x) { return sum(parts(x, Tensor({2}, {3, 4})).rest[0]).item(); }

TEST(TensorRules, AreGivenNullsThatCanBeComputedWith) {
  const Tensor x({2}, {1, 2});
  EXPECT_EQ(ebb::flatten(ebb::gradient<one_part>(x)), (std::vector<double>{523, 504}));
  EXPECT_EQ(g_nulls, 2);
  const Tensor dx({2}, {1, 10});
  EXPECT_EQ(ebb::forward<one_part>(ebb::active(x, dx)).second, 43);
  EXPECT_EQ(g_nulls, 1);
}

}  // namespace
