#include "table.h"

#include <array>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <sstream>

namespace ebb::bench {
namespace {

double best_recorded_ratio(const Row& row, const std::string& peers_path) {
  std::ifstream file(peers_path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string workload;
    int scale = 0;
    double best = 0;
    if (fields >> workload >> scale >> best && workload == row.workload && scale == row.scale) return best;
  }
  return NAN;
}

class GeometricMean {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    log_sum_ += std::log(value);
    ++count_;
  }
  double value() const { return count_ == 0 ? NAN : std::exp(log_sum_ / count_); }

 private:
  double log_sum_ = 0;
  int count_ = 0;
};

void print_cell(double value, int width, int decimals) {
  if (std::isnan(value)) {
    std::printf("%*s", width, "-");
  } else {
    std::printf("%*.*f", width, decimals, value);
  }
}

}  // namespace

void print_table(const std::vector<Row>& rows, const std::string& peers_path) {
  std::printf("\n%-14s%6s%9s%13s%13s%10s%10s%10s%10s\n", "workload", "scale", "error", "function us", "gradient us",
              "ratio", "best peer", "lead", "ADOL-C");
  std::array<GeometricMean, 4> means;
  for (const Row& row : rows) {
    const double ratio = row.gradient_time / row.function_time;
    const double best = best_recorded_ratio(row, peers_path);
    const std::array ratios{ratio, best, best / ratio, row.adolc_time / row.function_time};
    std::printf("%-14s%6d%9.0e", row.workload.c_str(), row.scale, row.error);
    print_cell(row.function_time, 13, 1);
    print_cell(row.gradient_time, 13, 1);
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      print_cell(ratios[i], 10, 2);
      means[i].add(ratios[i]);
    }
    std::printf("\n");
  }
  std::printf("%-55s", "geometric mean");
  for (const GeometricMean& mean : means) print_cell(mean.value(), 10, 2);
  std::printf(
      "\n\n"
      "ratio      Ebb's gradient time / function time, each the least of interleaved repetitions\n"
      "best peer  the lowest such ratio of Enzyme, Clad and CoDiPack, as recorded on AMD Zen 5 in peers.tsv\n"
      "lead       best peer / ratio\n"
      "ADOL-C     its ratio in this run, replaying a recorded tape, at the small scale only\n");
}

}  // namespace ebb::bench
