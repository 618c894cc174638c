// std::bind, std::mem_fn, std::ref and std::invoke, and a std::function that returns a vector.
// at: 0.7 -0.4 1.3
// value: 3.8152342269999995
// gradient: 20.19066546 2.64166546 7.21420875
#include <functional>
#include <vector>

struct Line {
  double slope, offset;
  double at(double t) const { return slope * t + offset; }
};

static void add_square(double& total, double t) { total += t * t; }

double probe(const double* x) {
  using std::placeholders::_1;
  Line line{x[0], x[1]};
  double total = 0;
  const auto add = std::bind(add_square, std::ref(total), std::bind(&Line::at, &line, _1));
  add(x[2]);
  line.offset = std::invoke(&Line::slope, line) * x[2];
  add(std::mem_fn(&Line::at)(line, x[1]));
  const std::function<std::vector<double>(const Line&)> sample = [&](const Line& l) {
    return std::vector<double>{l.at(total), l.at(1)};
  };
  const std::vector<double> samples = sample(line);
  return samples[0] * samples[1];
}
