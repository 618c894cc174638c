// Tensor as a value: what is shared, what is copied, and what is reused.
#include <ebb/tensor.h>
#include <gtest/gtest.h>

#include <array>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "case.h"

namespace ebb::testing {
namespace {

const double* address(const Tensor<double>& x) { return x.data(); }

TEST(TensorValue, ShapesAndAxesComeFromAnyIntegers) {
  const std::size_t rows = 2;
  const Tensor<float> x({rows, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  EXPECT_EQ(x.shape(), (std::vector<int>{2, 3}));
  EXPECT_EQ(x(1, 0), 4);
  EXPECT_EQ(sum(x, std::array<short, 1>{1}).shape(), Shape{2});
  EXPECT_EQ(sum(x, {0}, keep_dims).shape(), (Shape{1, 3}));
  EXPECT_EQ(sum(x, {}).shape(), x.shape());
  EXPECT_EQ(sum(x, keep_dims).shape(), (Shape{1, 1}));
  EXPECT_EQ(reshape(x, {-1, 2}).shape(), (Shape{3, 2}));
  EXPECT_EQ(split_sizes(x, std::vector<int>{1, 2}, -1)[1].shape(), (Shape{2, 2}));
  EXPECT_EQ(stack({x, x}, 1).shape(), (Shape{2, 2, 3}));
  EXPECT_EQ((std::ostringstream() << transpose(x)).str(), "(3, 2) [1, 4, 2, 5, 3, 6]");
}

TEST(TensorValue, CopiesShareUntilWritten) {
  const Tensor<double> original({2}, {1, 2});
  Tensor<double> copy = original;
  EXPECT_EQ(address(copy), address(original));
  EXPECT_EQ(address(reshape(original, {1, 2})), address(original));
  copy(0) = 5;
  EXPECT_EQ(original(0), 1);
  EXPECT_EQ(copy(0), 5);
}

TEST(TensorValue, AnEarlierPointerCannotAlterALaterCopy) {
  Tensor<double> x({2}, {1, 2});
  double* elements = x.data();
  Tensor<double> moved = std::move(x);
  const std::vector<Tensor<double>> copies{moved,           reshape(moved, {2}), transpose(moved), split(moved, 1)[0],
                                           concat({moved}), cast<double>(moved)};
  const auto product = derivatives::multiply_derivative(moved, moved);
  elements[0] = 9;
  EXPECT_EQ(moved(0), 9);
  for (const Tensor<double>& copy : copies) EXPECT_EQ(copy(0), 1);
  EXPECT_EQ(std::get<0>(product.pullback(Tensor<double>({2}, 1.0)))(0), 1);
}

TEST(TensorValue, OnlyTheDefaultStateIsNull) {
  EXPECT_TRUE(Tensor<double>().is_null());
  EXPECT_EQ(Tensor<double>().size(), 0U);
  EXPECT_FALSE(zeros<double>({0}).is_null());
  EXPECT_FALSE(uninitialized<double>({0, 3}).is_null());
  EXPECT_EQ(sum(Tensor<double>() + 1.0).item(), 0);
}

TEST(TensorValue, AddScaledWorksInPlaceUnlessShared) {
  const Tensor<double> term({3}, {1, 2, 3});
  Tensor<double> total;
  detail::add_scaled(total, 1.0, term);
  EXPECT_EQ(address(total), address(term));
  detail::add_scaled(total, 2.0, term);
  const double* own = address(total);
  detail::add_scaled(total, 1.0, total);
  detail::add_scaled(total, 5.0, Tensor<double>());
  EXPECT_EQ(address(total), own);
  expect_near(total, {{3}, {6, 12, 18}}, 0);
  expect_near(term, {{3}, {1, 2, 3}}, 0);
}

TEST(TensorValue, APullbackReusesOnlyACotangentThatItOwns) {
  const auto [y, differential, pullback] = derivatives::relu_derivative(Tensor<double>({2}, {-1, 1}));
  Tensor<double> v({2}, {3, 4});
  const double* elements = address(v);
  EXPECT_NE(address(pullback(v)), elements);
  expect_near(v, {{2}, {3, 4}}, 0);
  EXPECT_EQ(address(pullback(std::move(v))), elements);
}

TEST(TensorValue, UnwantedDerivativesAreSkipped) {
  const Tensor<double> x({1, 1, 1}, {2});
  const auto expect_skips = [&](const auto& result) {
    for (const unsigned mask : {1U, 2U}) {
      const auto [first, second] = result.pullback(result.value, Wanted(mask));
      EXPECT_EQ(first.is_null(), mask == 2);
      EXPECT_EQ(second.is_null(), mask == 1);
    }
  };
  expect_skips(derivatives::add_derivative(x, x));
  expect_skips(derivatives::subtract_derivative(x, x));
  expect_skips(derivatives::multiply_derivative(x, x));
  expect_skips(derivatives::divide_derivative(x, x));
  expect_skips(derivatives::pow_derivative(x, x));
  expect_skips(derivatives::maximum_derivative(x, x));
  expect_skips(derivatives::matmul_derivative(x, x));
  expect_skips(derivatives::conv_derivative(x, x, {1}, Padding::valid));
  expect_skips(derivatives::softmax_cross_entropy_derivative(reshape(x, {1, 1}), reshape(x, {1, 1})));
}

TEST(TensorValue, AnUnusedPieceContributesZeros) {
  const Tensor<double> x({2, 2}, {1, 2, 3, 4});
  const auto [pieces, differential, pullback] = derivatives::unstack_derivative(x, 1);
  expect_near(pullback({Tensor<double>(), pieces[1]}), {{2, 2}, {0, 2, 0, 4}}, 0);
  expect_near(derivatives::split_sizes_derivative(x, {2}, 0).pullback({Tensor<double>()}), zeros<double>({2, 2}), 0);
}

TEST(TensorValue, FreedMemoryIsReusedWithinTheLimit) {
  const double* first = address(zeros<double>({100000}));
  EXPECT_EQ(address(zeros<double>({100000})), first);
  set_tensor_cache_limit(1 << 20);
  for (int size = 10000; size < 400000; size *= 2) {
    zeros<double>({size});
    EXPECT_LE(tensor_cache_size(), 1U << 20);
  }
  EXPECT_GT(tensor_cache_size(), 0U);
  set_tensor_cache_limit(0);
  EXPECT_EQ(tensor_cache_size(), 0U);
  set_tensor_cache_limit(1 << 30);
}

TEST(TensorValue, ThreadsMayShareATensorAndAPullback) {
  const Tensor<double> x({64, 64}, 0.5);
  const auto product = derivatives::matmul_derivative(x, x);
  std::vector<std::thread> threads;
  for (int id = 1; id <= 4; ++id) {
    threads.emplace_back([&, id] {
      for (int round = 0; round < 50; ++round) {
        Tensor<double> mine = x;
        mine *= id;
        EXPECT_EQ(mean(std::get<0>(product.pullback(mine))).item(), 16 * id);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace ebb::testing
