// Trains a small convolutional network on Fashion-MNIST, by Zalando Research.
//
//   ebb++ -std=c++17 -O2 fashion.cpp -lz -o fashion && ./fashion [FOLDER]
//
// The default folder is where Debian's dataset-fashion-mnist puts the data.
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

#include "fashion_network.h"

namespace {

using fashion::classes;
using fashion::side;
using fashion::Tensor;

constexpr std::size_t pixels = std::size_t{side} * side;
constexpr std::size_t batch = 64;
constexpr int epochs = 2;

/// The bytes that follow the header of a compressed IDX file.
std::vector<unsigned char> read_idx(const std::string& path, std::size_t header, std::size_t size) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot open " + path + "; install dataset-fashion-mnist, or name its folder");
  std::vector<unsigned char> bytes(size);
  if (gzseek(file.get(), static_cast<z_off_t>(header), SEEK_SET) < 0 ||
      gzfread(bytes.data(), 1, size, file.get()) != size)
    throw std::runtime_error(path + " is cut short");
  return bytes;
}

class Dataset {
 public:
  Dataset(const std::string& stem, std::size_t count)
      : images_(read_idx(stem + "-images-idx3-ubyte.gz", 16, count * pixels)),
        labels_(read_idx(stem + "-labels-idx1-ubyte.gz", 8, count)),
        order_(count) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  std::size_t size() const { return order_.size(); }
  int label(std::size_t i) const { return labels_[order_[i]]; }
  void shuffle(std::mt19937& engine) { std::shuffle(order_.begin(), order_.end(), engine); }

  Tensor images(std::size_t first, std::size_t count) const {
    std::vector<float> values(count * pixels);
    for (std::size_t i = 0; i < count; ++i)
      std::copy_n(&images_[order_[first + i] * pixels], pixels, &values[i * pixels]);
    return Tensor({count, side, side, 1}, values) / 255;
  }

  Tensor targets(std::size_t first, std::size_t count) const {
    Tensor targets({count, classes}, -1.0F);
    for (std::size_t i = 0; i < count; ++i) targets(i, label(first + i)) = 1;
    return targets;
  }

 private:
  std::vector<unsigned char> images_;
  std::vector<unsigned char> labels_;
  std::vector<std::size_t> order_;
};

double accuracy(const fashion::Network& network, const Dataset& data) {
  std::size_t right = 0;
  for (std::size_t first = 0; first < data.size(); first += batch) {
    const std::size_t count = std::min(batch, data.size() - first);
    const Tensor scores = network.scores(data.images(first, count));
    for (std::size_t i = 0; i < count; ++i) {
      const float* row = &scores(i, 0);
      if (std::max_element(row, row + classes) - row == data.label(first + i)) ++right;
    }
  }
  return static_cast<double>(right) / static_cast<double>(data.size());
}

/// On a terminal the bar is drawn over itself. A log gets only its last state.
void show_progress(int epoch, std::size_t done, std::size_t steps, double loss) {
  constexpr std::size_t width = 30;
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  if (done < steps && (!is_terminal || done % 10 != 0)) return;
  const std::string bar = std::string(width * done / steps, '#').append(width - width * done / steps, '.');
  std::printf("%sepoch %d/%d [%s] %3zu/%zu  loss %.4f", is_terminal ? "\r" : "", epoch, epochs, bar.c_str(), done,
              steps, loss);
  std::fflush(stdout);
}

double train(const std::string& folder) {
  const auto start = std::chrono::steady_clock::now();
  Dataset training(folder + "/train", 60000);
  const Dataset test(folder + "/t10k", 10000);
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): each run gives the same figures.
  fashion::Trainer trainer(fashion::random_network(engine));

  double reached = 0;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    training.shuffle(engine);
    const std::size_t steps = training.size() / batch;
    double total = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      total += trainer.train(training.images(step * batch, batch), training.targets(step * batch, batch),
                             epoch < epochs ? 3e-3F : 1e-3F);
      show_progress(epoch, step + 1, steps, total / static_cast<double>(step + 1));
    }
    reached = accuracy(trainer.network(), test);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("  test accuracy %.1f%%  %.0f s\n", 100 * reached, elapsed.count());
  }
  return reached;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return train(argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist") >= 0.85 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fashion: %s\n", error.what());
    return 2;
  }
}
