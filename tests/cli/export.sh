#!/usr/bin/env bash
# Exported derivatives build with g++ alone, wherever they are moved, and --check finds them stale.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

mkdir -p project/src project/include
cd project
cat >include/spring.h <<'END'
#pragma once
namespace lab {
struct Spring {
  double stiffness;
  int turns;
  double energy(double stretch) const { return stiffness * stretch * stretch; }
};
}  // namespace lab
END
cat >src/model.cpp <<'END'
#include <ebb/ebb.h>
#include <spring.h>

#include <cassert>
#include <vector>

static double square(double x) { return x * x; }
static int unused_but_by_main() { return 0; }

struct Point {
  double x, y;
};

[[differentiable]] double energy(double x, double y) { return SCALE * square(x) * y; }
[[differentiable]] float energy(float x) { return x * x * x; }
[[differentiable]] double norm(const Point& p, [[no_derivative]] double scale) { return scale * (square(p.x) + p.y); }
[[differentiable]] std::vector<double> squares(const std::vector<double>& x) { return {square(x[0]), square(x[1])}; }

extern "C" [[differentiable]] double dot(const double* x, double scale, std::size_t n) {
  assert(n > 0);
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) sum += scale * square(x[i]);
  return sum;
}

[[differentiable]] void twice(const double* in, double* out) { out[0] = 2 * in[0]; }

double slope(double y) { return ebb::gradient<&lab::Spring::energy>(lab::Spring{3, 1}, ebb::wrt(y)); }

int main() { return unused_but_by_main(); }
END
flags=(-- -Iinclude -DSCALE=3)
ebb export src/model.cpp -o marked "${flags[@]}"
ebb export src/model.cpp -o chosen --function 'Spring::energy(self)' --declare slope "${flags[@]}"
ebb export src/model.cpp -o marked --check "${flags[@]}"

# The text is the same in another checkout, with other line ends.
cp -r ../project "../other 'checkout'"
cd "../other 'checkout'"
sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' src/model.cpp include/spring.h
ebb export src/model.cpp -o marked --check "${flags[@]}"
sed -i 's/stiffness \*/2 * &/' include/spring.h
expect_failure ebb export src/model.cpp -o marked --check "${flags[@]}"
expect_message "stale or missing: 'marked/model_derivatives.cpp', 'marked/model_derivatives.h'"
diff -r marked ../project/marked || fail "--check wrote"

cd ..
mv project/marked project/chosen .
rm -r project "other 'checkout'"
cat >main.cpp <<'END'
#include <cstdio>

#include "marked/model_derivatives.h"

int main() {
  const auto [dx, dy] = energy_gradient(2.0, 5.0);
  const auto [cube, d_cube] = energy_value_and_gradient(2.0F);
  const Point d_point = norm_gradient({3, 4}, 2);
  const std::vector<double> pulled = squares_pullback({3, 4}, {1, 10});
  std::printf("%g %g %g, %g %g, %g %g, %g %g, ", energy(2.0, 5.0), dx, dy, cube, d_cube, d_point.x, d_point.y, pulled[0], pulled[1]);

  const double x[] = {1, 2};
  double d_x[] = {100, 0}, d_scale = 0, out = 0, d_out = 7;
  const double value = dot_gradient(x, d_x, 2, 3, &d_scale, 2);
  twice_pullback(x, d_x, 1, &out, &d_out, 1);
  std::printf("%g %g %g %g %g\n", value, d_x[0], d_x[1], d_scale, out);
}
END
expect_output '60 60 12, 8 12, 12 2, 6 80, 15 120 12 5 2' g++ main.cpp marked/model_derivatives.cpp

cat >main.cpp <<'END'
#include <cstdio>

#include "chosen/model_derivatives.h"

int main() { std::printf("%g %g\n", lab::Spring_energy_gradient({3, 1}, 4).stiffness, slope(4)); }
END
expect_output '16 24' "$clang" main.cpp chosen/model_derivatives.cpp
