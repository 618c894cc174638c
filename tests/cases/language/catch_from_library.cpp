// The library throws from at() and stoi(), inside a recursion that catches at every level.
// at: 0.7 -0.4 1.3
// value: 0.30826880000000012
// gradient: 1.410752 -3.501344 0.884352
#include <stdexcept>
#include <string>
#include <vector>

static double tail(const std::vector<double>& terms, std::size_t i) {
  try {
    return i > 9 ? 0 : terms.at(i) * (1 + tail(terms, i + 1));
  } catch (const std::out_of_range&) {
    return terms.front() * terms.back();
  }
}

double probe(const double* x) {
  double scale = x[1];
  try {
    scale *= std::stoi("4");
    scale *= std::stoi("four");
    scale = 0;
  } catch (const std::invalid_argument&) {
    scale *= x[0];
  }
  return scale * tail({x[0], x[1], x[2]}, 0);
}
