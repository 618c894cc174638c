// Succeeds if a small network learns a few random images by heart.
#include <cstdio>
#include <random>

#include "small_network.h"

int main() {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  ebb::testing::SmallNetwork network(engine);
  const ebb::Tensor<float> images = ebb::testing::random_values({4, 28, 28, 1}, 1, engine);
  ebb::Tensor<float> targets({4, 10}, -1.0F);
  for (int image = 0; image < 4; ++image) targets(image, image) = 1;

  const float first = network.train(images, targets, 0.02F);
  float last = first;
  for (int step = 0; step < 500; ++step) last = network.train(images, targets, 0.02F);
  std::printf("the loss went from %g to %g\n", first, last);
  return last < first / 100 ? 0 : 1;
}
