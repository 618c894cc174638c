// A deque holds a sliding window that crosses its blocks.
// at: 0.7 -0.4 1.3
// value: 0.48995986173566564
// gradient: -0.322884603254 0.48165417887 -0.198980377772
#include <cmath>
#include <deque>

double probe(const double* x) {
  std::deque<double> window{x[0], x[1]};
  for (int i = 0; i < 150; ++i) {
    window.push_back(0.6 * window.back() + 0.3 * std::sin(window.front() + x[2]));
    if (window.size() > 70) window.pop_front();
  }
  window.push_front(x[0] * x[1]);
  return window[0] * window[40] + window.back();
}
