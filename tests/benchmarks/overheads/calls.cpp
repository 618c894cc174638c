// An operator on a tiny function of four pointers, beside a pullback that is written by hand.
#include <ebb/ebb.h>

#include <cstdio>

#include "../higher/race.h"

namespace {

void residual(const double* a, const double* b, const double* weight, double* out) {
  const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  out[0] = *weight * (x * y + z);
  out[1] = *weight * (y * z - x);
}

struct Arguments {
  double *a, *b, *weight, *out;
};

[[gnu::noinline]] void by_hand(const Arguments& v, const Arguments& d) {
  residual(v.a, v.b, v.weight, v.out);
  const double x = v.a[0] - v.b[0], y = v.a[1] - v.b[1], z = v.a[2] - v.b[2];
  *d.weight += d.out[0] * (x * y + z) + d.out[1] * (y * z - x);
  const double p = *v.weight * d.out[0], q = *v.weight * d.out[1];
  d.out[0] = d.out[1] = 0;
  const double slopes[] = {p * y - q, p * x + q * z, p + q * y};
  for (int i = 0; i < 3; ++i) d.a[i] += slopes[i], d.b[i] -= slopes[i];
}

[[gnu::noinline]] void by_ebb(const Arguments& v, const Arguments& d) {
  ebb::reverse<residual>(ebb::active(v.a, d.a, 3), ebb::active(v.b, d.b, 3), ebb::active(v.weight, d.weight, 1),
                         ebb::active(v.out, d.out, 2));
}

}  // namespace

int main() {
  double memory[18] = {1, 2, 3, 0.5, 0.2, 0.1, 2};
  double* volatile hidden = memory;  // So that the compiler cannot check the overlaps for itself.
  const Arguments values{hidden, hidden + 3, hidden + 6, hidden + 7};
  const Arguments shadows{hidden + 9, hidden + 12, hidden + 15, hidden + 16};
  const auto [hand, generated] = ebb::bench::race(
      20'000, [&] { shadows.out[0] = 1, by_hand(values, shadows); },
      [&] { shadows.out[0] = 1, by_ebb(values, shadows); });
  std::printf("A tiny pullback takes %.1f ns by hand, and %.1f ns through ebb::reverse\n", 1e9 * hand, 1e9 * generated);
}
