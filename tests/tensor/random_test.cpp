// Seeded random shapes against naive loops, then shapes large enough for tiles, chunks, threads and streaming stores.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>

#include "case.h"
#include "naive.h"

namespace ebb::testing {
namespace {

class TensorRandom : public ::testing::Test {
 protected:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }

  /// Mostly small, and sometimes 0.
  std::int64_t extent() { return between(0, 30) == 0 ? 0 : between(1, 5); }

  /// Falls on either side of every vector width, and of four vectors.
  std::int64_t channels() { return between(0, 3) == 0 ? between(30, 70) : between(1, 17); }

  Shape shape(std::int64_t rank) {
    Shape result;
    while (rank-- > 0) result.push_back(extent());
    if (!result.empty() && between(0, 1) == 0) result[between(0, result.size() - 1)] = channels();
    return result;
  }

  /// A shape that broadcasts to `full`.
  Shape part_of(const Shape& full) {
    Shape part;
    for (auto axis = static_cast<std::size_t>(std::max<std::int64_t>(between(-3, 3), 0)); axis < full.size(); ++axis) {
      part.push_back(between(0, 2) == 0 ? 1 : full[axis]);
    }
    return part;
  }

  Axes shuffled_axes(std::int64_t rank, std::int64_t count) {
    std::vector<std::int64_t> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::shuffle(axes.begin(), axes.end(), engine_);
    axes.resize(count);
    for (std::int64_t& axis : axes) axis -= rank * between(0, 1);
    return axes;
  }

  /// Few distinct values, so that ties are common and sums are exact.
  Tensor<double> values(const Shape& of, bool non_finite = false) {
    Tensor<double> result(of);
    std::generate_n(result.data(), result.size(), [&] {
      const std::int64_t draw = between(-8, 8);
      if (non_finite && between(0, 15) == 0) return draw % 2 == 0 ? std::nan("") : std::copysign(HUGE_VAL, draw);
      return static_cast<double>(draw) / 4;
    });
    return result;
  }

  Arguments sliding(const Shape& input) {
    Arguments arguments;
    arguments.padding = between(0, 1) == 0 ? Padding::valid : Padding::same;
    for (std::size_t axis = 1; axis + 1 < input.size(); ++axis) {
      const std::int64_t longest = arguments.padding == Padding::same ? input[axis] + 3 : input[axis];
      arguments.window.push_back(between(1, std::min<std::int64_t>(longest, input.size() == 3 ? 7 : 4)));
      arguments.strides.push_back(between(1, 4));
    }
    return arguments;
  }

  Shape images(std::int64_t depth) {
    const std::int64_t rank = between(1, 3);
    Shape result{between(1, 2)};
    for (std::int64_t axis = 1; axis < rank; ++axis) result.push_back(between(1, 8 - (2 * rank)));
    result.push_back(between(1, 36 / rank / rank));
    result.push_back(depth);
    return result;
  }

  void compare(const std::string& operation, const Values& inputs, const Arguments& arguments = {}) {
    Case call{operation, operation, arguments, inputs, {}, {}, {}, false};
    for (const Tensor<double>& input : inputs) call.name += " " + to_string(input.shape());
    call.name += " axes " + to_string(arguments.axes) + " window " + to_string(arguments.window) + " strides " +
                 to_string(arguments.strides) + (arguments.padding == Padding::same ? " same" : "");
    solve_naively(call, [&](const Shape& of) { return values(of); });
    for_each_instruction_set([&] { check(call); });
  }

  static Arguments over(const Axes& axes) {
    Arguments arguments;
    arguments.axes = axes;
    arguments.keep = keep_dims;
    return arguments;
  }

  static Arguments windows(const Shape& window, const Shape& strides, Padding padding) {
    Arguments arguments;
    arguments.window = window;
    arguments.strides = strides;
    arguments.padding = padding;
    return arguments;
  }

 private:
  std::mt19937_64 engine_{2027};  // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
};

TEST_F(TensorRandom, Elementwise) {
  for (int trial = 0; trial < 60; ++trial) {
    const Shape full = shape(between(0, 4));
    for (const char* name : {"add", "subtract", "multiply"})
      compare(name, {values(part_of(full)), values(part_of(full))});
    compare("divide", {values(part_of(full)), pow(2.0, abs(values(part_of(full))) * 4.0)});
    for (const char* name : {"minimum", "maximum"}) {
      compare(name, {values(part_of(full), true), values(part_of(full), true)});
    }
  }
}

TEST_F(TensorRandom, ElementwiseOverSeveralBlocks) {
  for (const Shape& other : {Shape{}, Shape{1031}, Shape{7, 1}, Shape{3, 1, 1031}, Shape{3, 7, 1031}}) {
    compare("maximum", {values({3, 7, 1031}, true), values(other, true)});
  }
  compare("multiply", {values({7}), values({10001, 7})});
  compare("maximum", {values({70, 1}), values({1001})});
}

TEST_F(TensorRandom, Reductions) {
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t rank = between(0, 4);
    const Shape input = shape(rank);
    for (const std::string name : {"sum", "mean", "min", "max"}) {
      const bool non_finite = name.size() == 3 && name != "sum" && trial % 2 == 0;
      compare(name, {values(input, non_finite)}, over(shuffled_axes(rank, between(0, rank))));
    }
  }
}

TEST_F(TensorRandom, ReductionsOverSeveralTiles) {
  for (const char* name : {"sum", "max"}) {
    compare(name, {values({70001})}, over(0));
    compare(name, {values({3, 601, 37})}, over(1));
    compare(name, {values({6, 2100})}, over(0));
  }
}

TEST_F(TensorRandom, Pools) {
  for (int trial = 0; trial < 250; ++trial) {
    const Shape input = images(channels());
    compare("max_pool", {values(input, trial % 2 == 0)}, sliding(input));
    compare("avg_pool", {values(input)}, sliding(input));
  }
}

TEST_F(TensorRandom, PoolsWithLargeWindowsAndOnThreads) {
  // 256 cells are the most that a byte can number. A rising input puts each winner in the last of them.
  for (const std::int64_t window : {256, 257}) {
    Tensor<double> rising({1, 260, 9});
    std::iota(rising.data(), rising.data() + rising.size(), 0);
    compare("max_pool", {rising}, windows({window}, {1}, Padding::valid));
  }
  compare("max_pool", {values({1, 20, 21, 3}, true)}, windows({17, 19}, {5, 4}, Padding::same));
  for (const char* name : {"max_pool", "avg_pool"}) {
    compare(name, {values({2, 23, 25, 32})}, windows({3, 3}, {2, 2}, Padding::same));
    compare(name, {values({2, 40, 121, 3})}, windows({3, 3}, {2, 1}, Padding::same));
  }
}

TEST_F(TensorRandom, Convolutions) {
  for (int trial = 0; trial < 100; ++trial) {
    const Shape input = images(between(0, 9));
    const Arguments arguments = sliding(input);
    Shape filter = arguments.window;
    filter.push_back(input.back());
    filter.push_back(extent());
    compare("conv", {values(input), values(filter)}, arguments);
  }
}

TEST_F(TensorRandom, ConvolutionOverSeveralChunksAndOnThreads) {
  compare("conv", {values({5, 3001, 5}), values({2, 5, 1})}, windows({}, {1}, Padding::same));
  compare("conv", {values({2, 19, 13, 16}), values({3, 3, 16, 2})}, windows({}, {1, 1}, Padding::same));
}

// Large float convolutions take another path than double ones, which the naive loops have vouched for.
TEST_F(TensorRandom, LargeConvolutionsAgreeInFloatAndDouble) {
  for (int trial = 0; trial < 60; ++trial) {
    Shape input = images(channels());
    Arguments arguments = sliding(input);
    Shape filter = arguments.window;
    for (std::size_t axis = 0; axis < filter.size(); ++axis) arguments.strides[axis] = between(1, filter[axis]);
    filter.push_back(input.back());
    filter.push_back(channels());
    const Tensor<double> weights = values(filter);
    input[0] = 1;
    Shape output = conv_op(values(input), weights, arguments).shape();
    const std::size_t products = detail::element_count("conv", output) / output.back() * weights.size();
    input[0] = output[0] = std::min<std::int64_t>((1 << 20) / products + 1, 2000);
    Case call{"conv", "conv", arguments, {values(input), weights}, {values(output)}, {}, {}, false};
    const Outcome expected = run<double>(call);
    call.outputs = expected.outputs;
    call.gradients = expected.gradients;
    SCOPED_TRACE(to_string(input) + " " + to_string(filter) + " " + to_string(arguments.strides));
    check(call);
  }
}

TEST_F(TensorRandom, MatrixProducts) {
  const auto matrices = [&](const Shape& batch, std::int64_t rows, std::int64_t columns) {
    Shape result = part_of(batch);
    result.push_back(rows);
    result.push_back(columns);
    return values(result);
  };
  for (int trial = 0; trial < 150; ++trial) {
    const Shape batch{extent(), extent()};
    const std::int64_t depth = extent();
    compare("matmul", {matrices(batch, extent(), depth), matrices(batch, depth, extent())});
  }
}

TEST_F(TensorRandom, TransposesAndSplits) {
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t rank = between(1, 4);
    const Shape input = trial == 0 ? Shape{301, 233} : shape(rank);
    const auto axes = static_cast<std::int64_t>(input.size());
    compare("transpose", {values(input)}, over(trial == 0 ? Axes{1, 0} : shuffled_axes(axes, axes)));
    Arguments arguments;
    arguments.axis = trial == 0 ? 1 : between(0, axes - 1);
    std::int64_t left = input[arguments.axis];
    do {
      arguments.sizes.push_back(between(0, left));
      left -= arguments.sizes.back();
    } while (left > 0);
    compare("split_sizes", {values(input)}, arguments);
  }
}

// Naive loops are too slow at this size. But images are independent, and one alone is too small to be streamed.
TEST_F(TensorRandom, StreamedResultsEqualThoseOfOneImage) {
  const Tensor<float> image = cast<float>(values({1, 15, 15, 64}));
  const Tensor<float> batch = concat(Pieces<float>(300, image));
  const auto last_of = [](const Tensor<float>& x) { return cast<double>(split_sizes(x, {299, 1})[1]); };
  const auto expect_same = [&](const auto& rule) {
    const auto [large, large_differential, large_pullback] = rule(batch);
    const auto [small, small_differential, small_pullback] = rule(image);
    expect_near(last_of(large), cast<double>(small), 0);
    expect_near(last_of(large_pullback(large)), cast<double>(small_pullback(small)), 0);
  };
  for_each_instruction_set([&] {
    expect_same([](const auto& x) { return derivatives::max_pool_derivative(x, {2, 2}, {1, 1}, Padding::same); });
    expect_same([](const auto& x) { return derivatives::avg_pool_derivative(x, {2, 2}, {1, 1}, Padding::same); });
    expect_same([](const auto& x) { return derivatives::max_derivative(x, {1, 2}, drop_dims); });
    expect_same([](const auto& x) { return derivatives::relu_derivative(x); });
    expect_same([](const auto& x) { return derivatives::abs_derivative(x); });
  });
}

}  // namespace
}  // namespace ebb::testing
