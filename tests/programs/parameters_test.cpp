// What an optimiser does with a model and its derivative.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <vector>

namespace {

using Vector = std::vector<double>;

struct Layer {
  Vector weights;
  float bias;
  int width;
};

struct Scaled {
  double scale = 1;
};

struct Model : Scaled {
  std::vector<Layer> layers{{{2, 3}, 4, 2}, {{5}, 6, 1}};
  [[no_derivative]] double temperature = 2;
  std::array<double, 2> ends{7, 8};
  std::optional<double> offset = 9;

  double loss(double x) const {
    for (const Layer& layer : layers) x = layer.weights[0] * x + layer.bias;
    return scale * x * temperature + ends[1] + *offset;
  }
};

TEST(Parameters, AreFlattenedInOrderOfDeclaration) {
  EXPECT_EQ(ebb::flatten(Model()), (Vector{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(ebb::flatten<float>(Layer{{1}, 2, 3}), (std::vector<float>{1, 2}));
}

TEST(Parameters, AreSetFromAFlatList) {
  Model model;
  const Vector flat{9, 8, 7, 6, 5, 4, 3, 2, 1};
  ebb::unflatten(model, flat);
  EXPECT_EQ(model.layers[1].bias, 4);
  EXPECT_EQ(model.temperature, 2);
  EXPECT_THROW(ebb::unflatten(model, Vector{1, 2}), std::invalid_argument);
  EXPECT_EQ(ebb::flatten(model), flat);
}

TEST(Parameters, ZeroLikeKeepsTheShapeAndTheIntegers) {
  const Model zero = ebb::zero_like(Model());
  EXPECT_EQ(ebb::flatten(zero), Vector(9));
  EXPECT_EQ(zero.layers[0].width, 2);
  EXPECT_EQ(ebb::zero_like(3.0), 0);
}

TEST(Parameters, AMarkedFieldHasNoDerivativeAndIsNotUpdated) {
  Model model;
  const Model derivative = ebb::gradient<&Model::loss>(ebb::wrt(model), 1.0);
  EXPECT_EQ(ebb::flatten(derivative), (Vector{72, 10, 0, 10, 12, 2, 0, 1, 1}));
  EXPECT_EQ(derivative.temperature, 0);
  ebb::update(model, derivative, -0.5);
  EXPECT_EQ(ebb::flatten(model), (Vector{-35, -3, 3, -1, -1, 5, 7, 7.5, 8.5}));
  EXPECT_EQ(model.temperature, 2);
  EXPECT_EQ(model.layers[0].width, 2);
}

TEST(Parameters, AnUpdateOfAnotherShapeChangesNothing) {
  Model model;
  Model other;
  other.layers[1].weights.push_back(1);
  EXPECT_THROW(ebb::update(model, other, 1), std::invalid_argument);
  EXPECT_EQ(ebb::flatten(model), ebb::flatten(Model()));
}

TEST(Parameters, AreVisitedInStepAcrossObjects) {
  Model model;
  Model momentum = ebb::zero_like(model);
  const Model derivative;
  ebb::for_each_parameter(model, momentum, derivative, [](auto& value, auto& velocity, const auto& slope) {
    velocity += 2 * slope;
    value -= velocity;
  });
  EXPECT_EQ(ebb::flatten(momentum), (Vector{2, 4, 6, 8, 10, 12, 14, 16, 18}));
  EXPECT_EQ(ebb::flatten(model), (Vector{-1, -2, -3, -4, -5, -6, -7, -8, -9}));
}

}  // namespace
