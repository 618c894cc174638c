// Checks the gradient of each workload that is linked in, times it with Google Benchmark, and prints the table.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdio>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "gradient_check.h"
#include "registry.h"
#include "table.h"

namespace ebb::bench {

std::map<std::string, Workload>& workloads() {
  static std::map<std::string, Workload> by_name;
  return by_name;
}

namespace {

/// Times calls, keeping the least of each one's repetitions: noise only ever adds time.
class Timer : public benchmark::BenchmarkReporter {
 public:
  /// `least` must stay where it is until the benchmarks have run.
  void add(const std::string& name, double& least, const std::function<double()>& call) {
    least_[name] = &least;
    benchmark::RegisterBenchmark(name.c_str(),
                                 [call](benchmark::State& state) {
                                   for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(call());
                                 })
        ->Unit(benchmark::kMicrosecond)
        ->MinTime(0.015);
  }

  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& least = *least_.at(run.run_name.function_name);
      least = std::fmin(least, run.GetAdjustedCPUTime());
    }
  }

 private:
  std::map<std::string, double*> least_;
};

bool is_right(const std::string& name, double error) {
  if (error >= error_limit) std::printf("FAIL: %s is wrong by %.1e\n", name.c_str(), error);
  return error < error_limit;
}

/// Checks the row's gradients, and has the timer time those that are right. Returns whether Ebb's is.
bool prepare(Row& row, const Workload& workload, Timer& timer) {
  const std::string name = row.workload + "/" + std::to_string(row.scale);
  const Instance instance = workload.make(row.scale);
  const auto call = [&](const Gradient& gradient) {
    return [gradient, x = instance.x, dx = instance.x]() mutable { return gradient(x, dx); };
  };
  timer.add(name + "/function", row.function_time, [instance] { return instance.function(instance.x); });
  if (row.scale == 0 && workload.make_adolc != nullptr) {
    const Gradient adolc = workload.make_adolc();
    if (is_right(name + "/adolc", gradient_error(instance, adolc)))
      timer.add(name + "/adolc", row.adolc_time, call(adolc));
  }
  row.error = gradient_error(instance, instance.gradient);
  if (!is_right(name, row.error)) return false;
  timer.add(name + "/gradient", row.gradient_time, call(instance.gradient));
  return true;
}

int run(std::vector<std::string> arguments) {
  const std::string peers_path = arguments[1];
  const bool check_only = arguments.back() == "--check";
  Timer timer;
  std::deque<Row> rows;
  bool right = true;
  for (const auto& [name, workload] : workloads()) {
    for (const int scale : {0, 1}) right &= prepare(rows.emplace_back(Row{name, scale}), workload, timer);
  }
  if (check_only) return right ? 0 : 1;

  // The defaults go first, so that the user's flags override them.
  arguments[1] = "--benchmark_enable_random_interleaving=true";
  arguments.insert(arguments.begin() + 1, "--benchmark_repetitions=15");
  std::vector<char*> argv;
  argv.reserve(arguments.size());
  for (std::string& argument : arguments) argv.push_back(argument.data());
  auto argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
  if (benchmark::ReportUnrecognizedArguments(argc, argv.data())) return 2;
  benchmark::RunSpecifiedBenchmarks(&timer);
  print_table({rows.begin(), rows.end()}, peers_path);
  return right ? 0 : 1;
}

}  // namespace
}  // namespace ebb::bench

int main(int argc, char** argv) {
  if (argc < 2) {
    std::printf("usage: %s PEERS.tsv [--check | --benchmark_FLAG...]\n", argv[0]);
    return 2;
  }
  return ebb::bench::run({argv, argv + argc});
}
