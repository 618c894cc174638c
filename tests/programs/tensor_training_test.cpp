// The network of the Fashion-MNIST example, without the data.
#include <gtest/gtest.h>

#include "../../examples/fashion_network.h"

TEST(TensorTraining, LearnsRandomImagesByHeart) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  fashion::Trainer trainer(fashion::random_network(engine));
  const fashion::Tensor images = fashion::uniform({4, fashion::side, fashion::side, 1}, 1, engine);
  fashion::Tensor targets({4, fashion::classes}, -1.0F);
  for (int image = 0; image < 4; ++image) targets(image, image) = 1;

  const float first = trainer.train(images, targets, 1e-3F);
  for (int step = 0; step < 80; ++step) trainer.train(images, targets, 1e-3F);
  EXPECT_LT(trainer.network().loss(images, targets), first / 100);
}
