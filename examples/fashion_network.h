// A small convolutional network for grey images of 28 by 28 pixels in ten classes, and how it is trained.
#pragma once

#include <ebb/tensor.h>

#include <cmath>
#include <cstddef>
#include <random>
#include <utility>
#include <vector>

namespace fashion {

using Tensor = ebb::Tensor<float>;

inline constexpr int side = 28;
inline constexpr int classes = 10;

// The model is ordinary C++, with nothing in it for Ebb's sake.

struct Convolution {
  Tensor filter;
  Tensor bias;

  Tensor operator()(const Tensor& x) const { return conv(x, filter, {1, 1}, ebb::Padding::same) + bias; }
};

struct Network {
  std::vector<Convolution> shrinking;
  Convolution last;
  Tensor anywhere;  ///< Scores features wherever in the image they are.
  Tensor placed;    ///< Scores features by where they are.
  Tensor bias;

  /// From (N, 28, 28, 1) to (N, 10).
  Tensor scores(const Tensor& images) const {
    Tensor x = images;
    for (const Convolution& layer : shrinking) x = relu(max_pool(layer(x), {2, 2}, {2, 2}));
    const std::vector<Tensor> halves = split(relu(last(x)), 2, -1);
    return matmul(global_max_pool(halves[0]), anywhere) + matmul(reshape(halves[1], {x.shape()[0], -1}), placed) + bias;
  }

  /// A target is 1 for an image's class, and -1 for each of the others.
  float loss(const Tensor& images, const Tensor& targets) const { return hinge_loss(scores(images), targets).item(); }
};

inline Tensor uniform(const ebb::Shape& shape, float limit, std::mt19937& engine) {
  Tensor values(shape);
  std::uniform_real_distribution<float> distribution(-limit, limit);
  ebb::for_each_parameter(values, [&](float& value) { value = distribution(engine); });
  return values;
}

inline Network random_network(std::mt19937& engine) {
  const auto convolution = [&](int in, int out) {
    return Convolution{uniform({3, 3, in, out}, std::sqrt(6.0F / static_cast<float>(9 * in)), engine), Tensor({out})};
  };
  return {{convolution(1, 16), convolution(16, 32)},
          convolution(32, 64),
          uniform({32, classes}, 0.05F, engine),
          uniform({7 * 7 * 32, classes}, 0.01F, engine),
          Tensor({classes}, -1.0F)};
}

/// Adam. Its two moments have the shape of the network, and so its type.
class Trainer {
 public:
  explicit Trainer(Network network)
      : network_(std::move(network)), mean_(ebb::zero_like(network_)), square_(ebb::zero_like(network_)) {}

  const Network& network() const { return network_; }

  /// Takes one step, and gives the loss before it.
  float train(const Tensor& images, const Tensor& targets, float rate) {
    const auto [loss, gradient] = ebb::value_and_gradient<&Network::loss>(ebb::wrt(network_), images, targets);
    ++steps_;
    const float step = rate * std::sqrt(1 - std::pow(0.999F, steps_)) / (1 - std::pow(0.9F, steps_));
    ebb::for_each_parameter(network_, mean_, square_, gradient, [step](float& weight, float& m, float& s, float g) {
      // The tiny terms keep the moments of a unit that never fires from becoming subnormal, which is slow.
      m = 0.9F * m + 0.1F * g + 1e-30F;
      s = 0.999F * s + 0.001F * g * g + 1e-30F;
      weight -= step * m / (std::sqrt(s) + 1e-8F);
    });
    return loss;
  }

 private:
  Network network_;
  Network mean_;
  Network square_;
  float steps_ = 0;
};

}  // namespace fashion
