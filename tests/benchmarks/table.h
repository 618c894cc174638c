#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace ebb::bench {

/// The results for one workload at one scale. Times are in microseconds, and NaN where nothing was timed.
struct Row {
  std::string workload;
  int scale = 0;
  double error = 0;
  double function_time = NAN;
  double gradient_time = NAN;
  double adolc_time = NAN;
};

/// Prints the rows beside the ratios recorded in the file `peers_path`, and the geometric mean of each ratio.
void print_table(const std::vector<Row>& rows, const std::string& peers_path);

}  // namespace ebb::bench
