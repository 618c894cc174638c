// A training step of a small convolutional network for 28 by 28 images, from direct calls of the rules.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

#include "by_rules.h"

namespace ebb::testing {

inline Tensor<float> random_values(const Shape& shape, double limit, std::mt19937& engine) {
  std::vector<float> values(detail::element_count("random_values", shape));
  std::uniform_real_distribution<double> uniform(-limit, limit);
  std::generate(values.begin(), values.end(), [&] { return static_cast<float>(uniform(engine)); });
  return {shape, values};
}

/// conv, relu and max_pool; conv and relu; global_max_pool; then a dense layer for each half of the features.
class SmallNetwork {
 public:
  explicit SmallNetwork(std::mt19937& engine)
      : first_{random_values({3, 3, 1, 16}, 0.5, engine), zeros<float>({16})},
        second_{random_values({3, 3, 16, 32}, 0.2, engine), zeros<float>({32})},
        heads_{random_values({16, 10}, 0.2, engine), random_values({16, 10}, 0.2, engine)} {}

  /// Takes one step of gradient descent on the hinge loss, and returns the loss before it.
  float train(const Tensor<float>& images, const Tensor<float>& targets, float rate) {
    auto [hidden, train_first] = apply(first_, images, rate);
    auto [pooled, unpool] = derivatives::max_pool_derivative(hidden, {2, 2}, {2, 2}, Padding::valid);
    hidden = {};
    auto [maps, train_second] = apply(second_, pooled, rate);
    auto [features, unreduce] = derivatives::max_derivative(maps, {1, 2}, drop_dims);
    maps = {};
    auto [halves, unsplit] = derivatives::split_sizes_derivative(features, {16, 16}, 1);
    const std::vector heads{derivatives::matmul_derivative(halves[0], heads_[0]),
                            derivatives::matmul_derivative(halves[1], heads_[1])};
    auto [loss, unloss] = hinge_loss_by_rules(heads[0].value + heads[1].value, targets);

    const Tensor<float> d_scores = std::get<0>(unloss(full({}, 1.0F)));
    std::vector<Tensor<float>> d_halves;
    for (std::size_t i = 0; i < heads.size(); ++i) {
      const auto [d_half, d_head] = heads[i].pullback(d_scores);
      d_halves.push_back(d_half);
      detail::add_scaled(heads_[i], -rate, d_head);
    }
    train_first(unpool(train_second(unreduce(unsplit(d_halves)), true)), false);
    return loss.item();
  }

 private:
  struct Layer {
    Tensor<float> filter;
    Tensor<float> bias;
  };

  /// The layer's output, and a function that takes its cotangent, updates the layer and may give the input's.
  static constexpr auto apply = [](Layer& layer, const Tensor<float>& x, float rate) {
    auto linear = derivatives::conv_derivative(x, layer.filter, {1, 1}, Padding::same);
    auto biased = derivatives::add_derivative(std::exchange(linear.value, {}), layer.bias);
    auto active = derivatives::relu_derivative(biased.value);
    auto update = [&layer, rate, linear = linear.pullback, biased = biased.pullback, active = active.pullback](
                      Tensor<float> v, bool wants_input) {
      const auto [d_linear, d_bias] = biased(active(std::move(v)));
      auto [d_x, d_filter] = linear(d_linear, Wanted(wants_input ? 3 : 2));
      detail::add_scaled(layer.filter, -rate, d_filter);
      detail::add_scaled(layer.bias, -rate, d_bias);
      return std::move(d_x);
    };
    return std::pair{std::move(active.value), std::move(update)};
  };

  Layer first_;
  Layer second_;
  std::vector<Tensor<float>> heads_;
};

}  // namespace ebb::testing
