// Bad input is refused with the operation's name, what it got and what it expected.
#include <ebb/tensor.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>

#include "case.h"

namespace ebb::testing {
namespace {

void expect_refusal(const std::string& operation, const std::string& got, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << operation << " accepted " << got;
  } catch (const ShapeError& error) {
    const std::string message = error.what();
    EXPECT_EQ(message.find("ebb::" + operation + ": got "), 0U) << message;
    EXPECT_LT(message.find(got), message.find(", expected ")) << message;
  }
}

Tensor<double> ones(const Shape& shape) { return Tensor<double>(shape, 1.0); }

TEST(TensorErrors, ConstructionAndAccess) {
  expect_refusal("Tensor", "3 values", [] { return Tensor<float>({2, 2}, {1, 2, 3}); });
  expect_refusal("Tensor", "(2, -1)", [] { return ones({2, -1}); });
  expect_refusal("Shape", "more than 8 axes", [] { return Shape{1, 1, 1, 1, 1, 1, 1, 1, 1}; });
  expect_refusal("Shape", "index 2", [] { return Shape{1, 1}[2]; });
  expect_refusal("Tensor::item", "(2)", [] { return ones({2}).item(); });
  expect_refusal("Tensor::operator()", "(0, 3)", [] { return ones({2, 3})(0, 3); });
  expect_refusal("Tensor::operator()", "(-1, 0)", [] { return ones({2, 3})(-1, 0); });
  expect_refusal("Tensor::operator()", "(1)", [] { return ones({2, 3})(1); });
  expect_refusal("Tensor::operator()", "(0)", [] { return Tensor<float>()(0); });
}

TEST(TensorErrors, ElementCountsThatOverflow) {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  expect_refusal("Tensor", "overflows", [] { return Tensor<float>({huge, huge}, std::vector<float>()); });
  expect_refusal("Tensor", "overflows", [] { return ones({0, huge, huge}); });
  expect_refusal("reshape", "overflows", [] { return reshape(ones({0}), {huge, huge}); });
  expect_refusal("operator+", "overflows", [] { return ones({0, huge, 1}) + ones({0, 1, huge}); });
  expect_refusal("matmul", "overflows", [] { return matmul(ones({huge, 0}), ones({0, huge})); });
  expect_refusal("conv", "overflows", [] { return conv(ones({1, huge, 0}), ones({1, 0, huge}), {1}); });
  expect_refusal("concat", "overflows", [] { return concat(Values(64, ones({0, std::int64_t{1} << 58})), 1); });
}

TEST(TensorErrors, ExtremeWindowsAndStridesAreFine) {
  const Tensor<double> x({1, 3, 1}, {1, 5, 3});
  expect_near(max_pool(x, {INT64_MAX}, {1}, Padding::same), {{1, 3, 1}, {5, 5, 5}}, 0);
  const auto [y, differential, pullback] = derivatives::avg_pool_derivative(x, {INT64_MAX}, {INT64_MAX}, Padding::same);
  expect_near(y, {{1, 1, 1}, {3}}, 1e-15);
  expect_near(pullback(y), ones({1, 3, 1}), 1e-15);
}

TEST(TensorErrors, Operations) {
  const Tensor<double> x = ones({2, 3});
  const Tensor<double> image = ones({1, 4, 4, 2});
  const Tensor<std::int32_t> labels({2}, {0, -1});
  expect_refusal("operator*", "(2, 3) and (2)", [&] { return x * ones({2}); });
  expect_refusal("minimum", "(2, 3) and (2)", [&] { return minimum(x, ones({2})); });
  expect_refusal("operator/", "divisor of 0", [] { return 1 / zeros<std::int32_t>({100000}); });
  expect_refusal("mean", "axis 2", [&] { return mean(x, 2); });
  expect_refusal("max", "(1, -1)", [&] { return max(x, {1, -1}); });
  expect_refusal("reshape", "(4, -1)", [&] { return reshape(x, {4, -1}); });
  expect_refusal("reshape", "(-1, -1)", [&] { return reshape(x, {-1, -1}); });
  expect_refusal("reshape", "(0, -1)", [&] { return reshape(ones({0}), {0, -1}); });
  expect_refusal("transpose", "(0)", [&] { return transpose(x, {0}); });
  expect_refusal("transpose", "(0, 0)", [&] { return transpose(x, {0, 0}); });
  expect_refusal("max_pool", "(5, 2)", [&] { return max_pool(image, {5, 2}, {1, 1}); });
  expect_refusal("avg_pool", "()", [&] { return avg_pool(x, {}, {}); });
  expect_refusal("global_avg_pool", "(2, 3)", [&] { return global_avg_pool(x); });
  expect_refusal("temporal_max_pool", "(-2)", [&] { return temporal_max_pool(x, 1, -2); });
  expect_refusal("split", "count of 2", [&] { return split(x, 2, 1); });
  expect_refusal("split_sizes", "(3, ", [&] { return split_sizes(x, {3, INT64_MAX, INT64_MAX, 2}, 1); });
  expect_refusal("concat", "(2, 3) and (2)", [&] { return concat({x, ones({2})}, 1); });
  expect_refusal("stack", "no tensors", [&] { return stack(Values()); });
  expect_refusal("matmul", "(2, 3) and (3)", [&] { return matmul(x, ones({3})); });
  expect_refusal("matmul", "(2, 1, 1) and (3, 1, 1)", [&] { return matmul(ones({2, 1, 1}), ones({3, 1, 1})); });
  expect_refusal("conv", "(2, 3)", [&] { return conv(image, x, {1, 1}); });
  expect_refusal("conv", "2 channels", [&] { return conv(image, ones({1, 1, 3, 1}), {1, 1}); });
  expect_refusal("hinge_loss", "(2, 3) and (3)", [&] { return hinge_loss(x, ones({3})); });
  expect_refusal("softmax_cross_entropy", "(3)", [&] { return softmax_cross_entropy(x, ones({3})); });
  expect_refusal("softmax_cross_entropy", "label -1", [&] { return softmax_cross_entropy(x, labels); });
  expect_refusal("softmax_cross_entropy", "(1, 4, 4, 2)", [&] { return softmax_cross_entropy(image, labels); });
  expect_refusal("cast", "-2147483649", [] { return cast<std::int32_t>(full({}, -2147483649.0)); });
  expect_refusal("add_scaled", "(3) and (2, 3)", [&] {
    Tensor<double> total = ones({3});
    detail::add_scaled(total, 1.0, x);
  });
}

TEST(TensorErrors, CotangentsOfTheWrongShape) {
  const Tensor<double> x = ones({2, 2, 2});
  // This shape would broadcast, so only an explicit check can catch it.
  const auto expect_checked = [](const char* operation, const auto& result) {
    expect_refusal(operation, "a cotangent of shape (1)", [&] { result.pullback(ones({1})); });
  };
  expect_checked("full", derivatives::full_derivative({2}, 1.0));
  expect_checked("operator-", derivatives::negate_derivative(x));
  expect_checked("operator+", derivatives::add_derivative(x, x));
  expect_checked("operator-", derivatives::subtract_derivative(x, x));
  expect_checked("operator*", derivatives::multiply_derivative(x, x));
  expect_checked("operator/", derivatives::divide_derivative(x, x));
  expect_checked("pow", derivatives::pow_derivative(x, x));
  expect_checked("exp", derivatives::exp_derivative(x));
  expect_checked("relu", derivatives::relu_derivative(x));
  expect_checked("maximum", derivatives::maximum_derivative(x, x));
  expect_checked("sum", derivatives::sum_derivative(x, 0, drop_dims));
  expect_checked("min", derivatives::min_derivative(x, 0, drop_dims));
  expect_checked("reshape", derivatives::reshape_derivative(x, {8}));
  expect_checked("transpose", derivatives::transpose_derivative(x, {2, 1, 0}));
  expect_checked("max_pool", derivatives::max_pool_derivative(x, {2}, {1}, Padding::valid));
  expect_checked("avg_pool", derivatives::avg_pool_derivative(x, {2}, {1}, Padding::valid));
  expect_checked("concat", derivatives::concat_derivative(Values{x, x}, 0));
  expect_checked("matmul", derivatives::matmul_derivative(x, x));
  expect_checked("conv", derivatives::conv_derivative(x, x, {1}, Padding::valid));
  expect_checked("cast", derivatives::convert_derivative(cast<float>(x), detail::ElementType<double>{}));
  expect_checked("softmax_cross_entropy", derivatives::softmax_cross_entropy_derivative(ones({2, 2}), ones({2, 2})));

  const auto pieces = derivatives::unstack_derivative(x, 0);
  expect_refusal("unstack", "1 cotangents", [&] { pieces.pullback({ones({2, 2})}); });
  expect_refusal("unstack", "(0)", [&] { pieces.pullback({ones({2, 2}), ones({0})}); });
}

}  // namespace
}  // namespace ebb::testing
