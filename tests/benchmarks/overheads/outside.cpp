// Each program keeps its scratch in an object. It is timed with the caller's object, and with one of its own.
#include <ebb/ebb.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

#include "../higher/race.h"

namespace {

using Vector = std::vector<double>;

double sum_of_squares(const double* values, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i] * values[i];
  return sum;
}

/// Reaction and diffusion on a square, for as many steps as that has rows.
struct Fields {
  explicit Fields(int side) : size(side), now(side * side), next(side * side) {}
  int inputs() const { return size * size; }
  double run(const double* x) {
    const int n = size;
    for (int i = 0; i < n * n; ++i) now[i] = x[i], next[i] = 0;
    for (int step = 0; step < n; ++step) {
      for (int i = 1; i < n - 1; ++i)
        for (int j = 1; j < n - 1; ++j) {
          const int c = i * n + j;
          next[c] = 0.1 * (now[c - 1] + now[c + 1] + now[c - n] + now[c + n]) + now[c] * (0.61 - 0.01 * now[c]);
        }
      now.swap(next);
    }
    return sum_of_squares(now.data(), n * n);
  }

  int size;
  Vector now, next;
};

/// Velocities down a tree of links.
struct Links {
  explicit Links(int count) : size(count), velocities(count) {}
  int inputs() const { return size; }
  double run(const double* x) {
    velocities[0] = {1, 2, 3, 4, 5, 6};
    for (int i = 1; i < size; ++i) {
      const double c = std::cos(x[i]), s = std::sin(x[i]);
      for (int k = 0; k < 6; ++k) velocities[i][k] = c * velocities[i / 2][k] + s * velocities[i / 2][(k + 1) % 6];
    }
    return velocities[size - 1][0] * velocities[size - 1][5];
  }

  int size;
  std::vector<std::array<double, 6>> velocities;
};

/// Particles that add to a grid through a bare pointer, so that nothing bounds their subscripts.
struct Scatter {
  explicit Scatter(int cells) : size(cells), density(cells) {}
  int inputs() const { return 10 * size; }
  double run(const double* x) {
    double* grid = density.data();
    for (int i = 0; i < size; ++i) grid[i] = 0;
    for (int i = 0; i < inputs(); ++i) grid[static_cast<int>(x[i] * size)] += x[i] * x[i];
    return sum_of_squares(grid, size);
  }

  int size;
  Vector density;
};

template <class Model>
double on_callers(const double* x, Model& model) {
  return model.run(x);
}

template <class Model>
double on_own(const double* x, int size) {
  return Model(size).run(x);
}

template <class Model>
void compare(const char* name, int size, int repeats) {
  Model model(size);
  Vector x(model.inputs());
  Vector dx(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 0.5 + 0.4 * std::sin(i);
  const auto input = ebb::active(x.data(), dx.data(), x.size());
  const auto [function, outside, own] = ebb::bench::race(
      repeats, [&] { dx[0] = model.run(x.data()); }, [&] { ebb::reverse<on_callers<Model>>(input, model); },
      [&] { ebb::reverse<on_own<Model>>(input, size); });
  std::printf("%-8s\t%d\t%.1f\t%.1f\n", name, size, outside / function, own / function);
}

}  // namespace

int main() {
  std::puts("program \tsize\toutside\town");
  compare<Fields>("fields", 32, 100);
  compare<Fields>("fields", 200, 1);
  compare<Links>("links", 8, 1000);
  compare<Links>("links", 40, 1000);
  compare<Scatter>("scatter", 5000, 10);
}
