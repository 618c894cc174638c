// Scratch that lives outside the function must give what the same code gives on arrays of its own.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "scoped_budget.h"

namespace {

using Vector = std::vector<double>;

constexpr int kSize = 300;  // Some granules.
int size = kSize;

struct [[gnu::packed]] Packed {
  char tag;
  double value;
};

struct Scratch {
  Vector u = Vector(kSize, 0.5);
  Vector v = Vector(kSize, 0.25);
  std::vector<Packed> packed = std::vector<Packed>(kSize, {0, 2});
};

int shuffled(int i) { return i * i % size; }

double weigh(const double* values) {
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += (1 + i % 7) * values[i] * values[i];
  return sum;
}

template <auto F>
double on_own(const Vector& x) {
  Scratch scratch;
  return F(x, scratch);
}

Vector point() {
  Vector x(kSize);
  for (int i = 0; i < kSize; ++i) x[i] = std::sin(i) / 2;
  return x;
}

void expect_near(const Vector& found, const Vector& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i)
    ASSERT_NEAR(found[i], expected[i], 1e-10 * (1 + std::abs(expected[i]))) << i;
}

template <auto F>
void expect_as_own() {
  const Vector x = point();
  const Vector expected = ebb::gradient<on_own<F>>(x);
  for (int call = 0; call < 2; ++call) {  // The second finds the first one's memory.
    Scratch scratch;
    expect_near(ebb::gradient<F>(ebb::wrt(x), scratch), expected);
  }
  Scratch scratch;
  double along = 0;
  for (int i = 0; i < kSize; ++i) along += expected[i] * x[i];
  EXPECT_NEAR(ebb::forward<F>(ebb::active(x, x), scratch).second, along, 1e-9 * (1 + std::abs(along)));
}

double time_steps(const Vector& x, Scratch& s) {
  s.u = x;
  for (int step = 0; step < size; ++step) {
    // The front moves, so that blocks grow while checkpoints are taken.
    for (int i = 0; i <= step; ++i) s.v[i] = 0.9 * s.u[i] + 0.1 * s.u[(i + 1) % size] * s.u[i];
    s.u.swap(s.v);
  }
  return weigh(s.u.data());
}

TEST(Outside, FieldsThatAreSwapped) {
  expect_as_own<time_steps>();
  const Budget budget(300'000);
  expect_as_own<time_steps>();
}

// Single stores make granules. A sum that is fused leaves adjoints in those, before a wider window unites them.
double pieces(const Vector& x, Scratch& s) {
  double* u = s.u.data();
  for (int i = 0; i < size / 2; ++i) u[shuffled(i)] += x[i] * x[i];
  std::memset(u + 20, 0, 5 * sizeof(double));
  std::memmove(u + 3, u, static_cast<std::size_t>(size / 2) * sizeof(double));
  double sum = 0;
  for (int i = 0; i < size / 3; ++i) sum += u[shuffled(i)] * x[i];
  return sum + weigh(u) + weigh(s.v.data());
}

TEST(Outside, BlocksThatAreUnited) { expect_as_own<pieces>(); }

TEST(Outside, APullbackStartsFromZeros) {
  const Vector x = point();
  Scratch scratch;
  const auto [value, pullback] = ebb::value_with_pullback<pieces>(ebb::wrt(x), scratch);
  for (int call = 0; call < 2; ++call) expect_near(pullback(1.0), ebb::gradient<on_own<pieces>>(x));
}

double misaligned(const Vector& x, Scratch& s) {
  Packed* packed = s.packed.data();
  for (int i = 0; i < size; ++i) packed[i * i * i % size].value *= 1 + x[i];
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += packed[i].value * x[i];
  return sum;
}

TEST(Outside, ValuesThatAreNotAligned) { expect_as_own<misaligned>(); }

// Rows are read again for each column, from where they may or may not be written.
double layer(const Vector& x, double* to, const double* from, int width, int stride) {
  for (int column = 0; column < width; ++column) {
    double sum = 0;
    for (int i = 0; i < width; ++i) sum += from[i] * x[column * width + i];
    to[column * stride] = std::tanh(sum);
  }
  return to[0];
}

double layers(const Vector& x, Scratch& s) {
  std::copy(x.begin(), x.end(), s.u.begin());
  double* u = s.u.data();
  const int width = size / 30;
  // They are apart, then overlap, and a stride has either sign.
  for (int k = 0; k < width; ++k) layer(x, u + 100 + 3 * k * width / 2, u + 150, width, 1 - k % 3);
  return weigh(u);
}

TEST(Outside, ArraysThatMayOverlap) {
  expect_as_own<layers>();
  const auto at = [](double shift) {
    Vector x = point();
    x[155] += shift;
    return on_own<layers>(x);
  };
  Scratch scratch;
  EXPECT_NEAR(ebb::gradient<layers>(ebb::wrt(point()), scratch)[155], (at(1e-6) - at(-1e-6)) / 2e-6, 1e-5);
}

double smooth_in_place(Scratch& s) {
  for (int i = 1; i < size; ++i) s.u[i] += 0.5 * s.u[i - 1];
  return s.u[size - 1] + 2 * s.u[10];
}

TEST(Outside, ARegionThatIsPartOfAnArray) {
  Scratch scratch;
  Vector shadow(4);
  ebb::reverse<smooth_in_place>(scratch, ebb::region(scratch.u.data() + 8, shadow.data(), 4));
  expect_near(shadow, {0.5, 1, 2, 0});
}

}  // namespace
