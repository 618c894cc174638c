// Forward plus backward of pools, reductions and the like, in float on one thread, and a training step.
//
// Beside each mean time are the best one, which a busy machine disturbs least, and the memory floor: the best time of
// a plain copy that reads the inputs and cotangents once, and writes as much.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "../../examples/fashion_network.h"
#include "operations.h"

namespace ebb::testing {
namespace {

std::mt19937 engine(0);  // NOLINT(bugprone-random-generator-seed): every run times the same inputs.

Tensor<float> random_like(const Tensor<float>& x) { return fashion::uniform(x.shape(), 1, engine); }

Pieces<float> random_like(Pieces<float> pieces) {
  for (Tensor<float>& piece : pieces) piece = random_like(piece);
  return pieces;
}

std::size_t elements(const Tensor<float>& x) { return x.size(); }

std::size_t elements(const Pieces<float>& pieces) { return concat(pieces).size(); }

template <class Step>
double milliseconds(const Step& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

template <class Step>
void time_steps(benchmark::State& state, const Step& step) {
  double best = HUGE_VAL;
  for ([[maybe_unused]] auto iteration : state) best = std::min(best, milliseconds(step));
  state.counters["best_ms"] = best;
}

double floor_milliseconds(std::size_t count) {
  const std::vector<float> source(count, 1);
  std::vector<float> target(count);
  double best = HUGE_VAL;
  for (int turn = 0; turn < 20; ++turn) {
    best = std::min(best, milliseconds([&] {
                      std::memcpy(target.data(), source.data(), count * sizeof(float));
                      benchmark::DoNotOptimize(target.data());
                    }));
  }
  return best;
}

template <auto F, class... Inputs>
void add_row(const std::string& name, const Arguments& arguments, const Inputs&... shapes) {
  const auto run = [=](benchmark::State& state) {
    omp_set_num_threads(1);
    std::apply(
        [&](const auto&... inputs) {
          const auto cotangent = random_like(F(inputs..., arguments));
          time_steps(state, [&] {
            const auto [value, pullback] = value_with_pullback<F>(inputs..., arguments);
            auto gradient = pullback(cotangent);
            benchmark::DoNotOptimize(gradient);
          });
          state.counters["floor_ms"] = floor_milliseconds((inputs.size() + ... + elements(cotangent)));
        },
        std::tuple{fashion::uniform(shapes, 1, engine)...});
  };
  benchmark::RegisterBenchmark((name + " " + to_string(std::get<0>(std::tie(shapes...)))).c_str(), run)
      ->Unit(benchmark::kMillisecond);
}

template <auto F>
void add_pool(const std::string& kind, const Shape& input, int window, int stride, Padding padding) {
  const std::size_t rank = input.size() - 2;
  Arguments arguments;
  arguments.window = std::vector(rank, window);
  arguments.strides = std::vector(rank, stride);
  arguments.padding = padding;
  add_row<F>(kind + " " + std::to_string(rank) + "D " + std::to_string(window) + "/" + std::to_string(stride) +
                 (padding == Padding::same ? " same" : " valid"),
             arguments, input);
}

void add_rows() {
  add_pool<max_pool_op<float>>("max_pool", {32, 112, 112, 64}, 3, 2, Padding::same);
  add_pool<max_pool_op<float>>("max_pool", {64, 32, 32, 32}, 2, 2, Padding::valid);
  add_pool<max_pool_op<float>>("max_pool", {16, 224, 224, 3}, 2, 2, Padding::valid);
  add_pool<max_pool_op<float>>("max_pool", {1, 8, 8, 4}, 2, 2, Padding::valid);
  add_pool<avg_pool_op<float>>("avg_pool", {32, 28, 28, 128}, 3, 1, Padding::same);
  add_pool<max_pool_op<float>>("max_pool", {4, 16, 56, 56, 32}, 2, 2, Padding::valid);
  add_pool<avg_pool_op<float>>("avg_pool", {4, 16, 56, 56, 32}, 2, 2, Padding::valid);
  add_pool<max_pool_op<float>>("max_pool", {64, 500, 128}, 3, 2, Padding::valid);
  Arguments last_axis;
  last_axis.axes = -1;
  last_axis.axis = -1;
  last_axis.count = 4;
  add_row<global_max_pool_op<float>>("global_max_pool", {}, Shape{32, 14, 14, 512});
  add_row<max_op<float>>("max, last axis", last_axis, Shape{4096, 1000});
  add_row<maximum_op<float>>("maximum", {}, Shape{1024, 1024}, Shape{1024, 1024});
  add_row<split_op<float>>("split in 4, last axis", last_axis, Shape{1024, 2048});
}

void training_step(benchmark::State& state) {
  omp_set_num_threads(static_cast<int>(state.range(0)));
  fashion::Trainer trainer(fashion::random_network(engine));
  const Tensor<float> images = fashion::uniform({64, 28, 28, 1}, 1, engine);
  const Tensor<float> scores = fashion::uniform({64, 10}, 1, engine);
  const Tensor<float> targets = scores / abs(scores);
  time_steps(state, [&] { benchmark::DoNotOptimize(trainer.train(images, targets, 1e-3F)); });
}

}  // namespace
}  // namespace ebb::testing

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  ebb::testing::add_rows();
  benchmark::RegisterBenchmark("training step", ebb::testing::training_step)
      ->ArgName("threads")
      ->DenseRange(1, 2)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
