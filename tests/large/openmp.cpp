// flags: -fopenmp
// Parallel loops and regions, on several numbers of threads, against finite differences and against one thread.
#include <ebb/ebb.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace {

using Vector = std::vector<double>;

constexpr int kCount = 203;

Vector start(int count = kCount) {
  Vector x(count);
  for (int i = 0; i < count; ++i) x[i] = std::sin(1.0 + 1.7 * i) + 0.01 * (i % kCount);
  return x;
}

/// The threads that the loops have run on since it was last cleared, as bits.
int threads_seen = 0;

[[no_derivative]] void note_thread() { __atomic_fetch_or(&threads_seen, 1 << omp_get_thread_num(), __ATOMIC_RELAXED); }

template <double (*F)(const Vector&)>
void expect_right(int count = kCount) {
  const Vector x = start(count);
  omp_set_num_threads(1);
  const auto [value, serial] = ebb::value_and_gradient<F>(x);
  EXPECT_NEAR(value, F(x), 1e-11 * std::abs(value));
  for (const int i : {0, 1, count / 3, count / 2, count - 1}) {
    Vector above = x;
    Vector below = x;
    above[i] += 1e-5;
    below[i] -= 1e-5;
    EXPECT_NEAR(serial[i], (F(above) - F(below)) / 2e-5, 1e-5 * (1 + std::abs(serial[i]))) << "at " << i;
  }
  for (const int threads : {2, 3}) {
    omp_set_num_threads(threads);
    const Vector found = ebb::gradient<F>(x);
    for (int i = 0; i < count; ++i)
      EXPECT_NEAR(found[i], serial[i], 1e-10 * (1 + std::abs(serial[i]))) << threads << " at " << i;
    EXPECT_EQ(ebb::gradient<F>(x), found);
  }
}

double pairs(const Vector& x) {
  const int n = static_cast<int>(x.size());
  const double* at = x.data();
  double energy = 0;
#pragma omp parallel for reduction(+ : energy) schedule(dynamic, 4)
  for (int i = 0; i < n; ++i) {
    note_thread();
    for (int j = i + 1; j < n; ++j) energy += 1 / (1 + (at[i] - at[j]) * (at[i] - at[j]));
  }
  return energy;
}

TEST(OpenMP, EveryThreadReadsEverything) {
  threads_seen = 0;
  omp_set_num_threads(3);
  ebb::gradient<pairs>(start());
  EXPECT_EQ(threads_seen, 7);
  expect_right<pairs>();
}

TEST(OpenMP, ForwardModeAndPullbacks) {
  omp_set_num_threads(2);
  const Vector x = start();
  const Vector gradient = ebb::gradient<pairs>(x);
  Vector direction(kCount);
  direction[5] = 1;
  const auto [value, tangent] = ebb::forward<pairs>(ebb::active(x, direction));
  EXPECT_NEAR(value, pairs(x), 1e-8);
  EXPECT_NEAR(tangent, gradient[5], 1e-10);
  const auto pullback = ebb::value_with_pullback<pairs>(x).second;
  for (const double seed : {1.0, 3.0}) EXPECT_NEAR(pullback(seed)[5], seed * gradient[5], 1e-9);
}

double stencil(const Vector& x) {
  Vector u = x;
  Vector next = x;
  for (int step = 0; step < (x.size() > kCount ? 2 : 60); ++step) {
#pragma omp parallel for
    for (std::size_t i = 1; i < u.size() - 1; ++i)
      next[i] = u[i] + 0.1 * std::tanh(u[i - 1] - 2 * u[i] + u[i + 1]) * x[0];
    u.swap(next);
  }
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (const double value : u) sum += value * value;
  return std::sqrt(sum);
}

TEST(OpenMP, StencilInTime) {
  expect_right<stencil>();
  expect_right<stencil>(17'000);
}

TEST(OpenMP, StencilUnderBudget) {
  const std::size_t before = ebb::tape_budget();
  ebb::set_tape_budget(110'000);
  expect_right<stencil>();
  ebb::set_tape_budget(before);
}

double clauses(const Vector& x) {
  const int n = static_cast<int>(x.size());
  const double weights[3] = {x[0], x[1] * x[1], 2};
  Vector scratch(3, x[2]);
  double product = x[1];
  double greatest = -10;
  double last = 0;
  double term = 7;
  int i = 0;
  int taken = 0;
#pragma omp parallel for firstprivate(scratch) private(term) lastprivate(last, i) reduction(* : product) \
    reduction(max : greatest) reduction(+ : taken) schedule(static, 5) if (n > 10)
  for (i = n - 1; i >= 0; i -= 2) {
    term = x[(7 * i) % n] * weights[i % 3];
    last = term * x[i];
    if (term < -0.5) continue;
    scratch[1] = scratch[0] * term;
    product *= 1 + 0.01 * scratch[1];
    greatest = std::max(greatest, term + x[i]);
    ++taken;
  }
  return product + greatest * last + 0.01 * taken + i * x[3];
}

TEST(OpenMP, Clauses) { expect_right<clauses>(); }

struct Point {
  double x;
  double y;
};

double grids(const Vector& x) {
  const int side = 14;
  std::vector<Point> points(side * side);
#pragma omp parallel for collapse(2)
  for (int r = 0; r < side; ++r)
    for (int c = 0; c < side; ++c) points[r * side + c] = {x[r] * x[c], std::sin(x[r + c])};

  Vector rows(side * side);
#pragma omp parallel for
  for (int r = 1; r < side; ++r) {
    Vector own(side);
    for (int c = 0; c < side; ++c) {
      const Point above = points[(r - 1) * side + c];
      own[c] = above.x * above.y;
    }
    for (int c = 0; c < side; ++c) rows[r * side + c] += own[c] * points[r * side + c].y;
    for (int c = 1; c < side; ++c) rows[r * side] += rows[r * side + c];
  }

  // Each thread reads what it writes and what its neighbours do not, so no copy will do.
  for (int colour = 0; colour < 2; ++colour) {
#pragma omp parallel for simd
    for (int i = 1 + colour; i < side * side - 1; i += 2) rows[i] += 0.3 * rows[i - 1] * std::cos(rows[i + 1]);
  }

  const std::vector<Vector> ragged(side, rows);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int r = 0; r < side; ++r) {
    double row = 0;
#pragma omp simd reduction(+ : row)
    for (int c = 0; c < side; ++c) row += ragged[r][r * side + c] * ragged[0][c + side];
    sum += row * row;
  }
  return sum;
}

TEST(OpenMP, GridsAndRecords) { expect_right<grids>(); }

thread_local double held = 0;

double per_thread(const Vector& x) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) {
    held = i % 5;
    note_thread();
    sum += held * x[i] * x[0];
  }
  return sum;
}

TEST(OpenMP, ThreadLocalVariable) { expect_right<per_thread>(); }

// The derivative is of the function as it runs on that many threads, in both modes.
template <double (*F)(const Vector&)>
void expect_as_run() {
  const Vector x = start(12);
  Vector direction(x.size());
  Vector above = x;
  Vector below = x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    direction[i] = 1 + 0.3 * static_cast<double>(i);
    above[i] += 1e-6 * direction[i];
    below[i] -= 1e-6 * direction[i];
  }
  for (const int threads : {1, 3, 4}) {
    omp_set_num_threads(threads);
    const double slope = (F(above) - F(below)) / 2e-6;
    const auto [value, gradient] = ebb::value_and_gradient<F>(x);
    EXPECT_NEAR(value, F(x), 1e-9) << threads;
    EXPECT_NEAR(std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0), slope, 1e-5) << threads;
    EXPECT_NEAR(ebb::forward<F>(ebb::active(x, direction)).second, slope, 1e-5) << threads;
  }
}

[[no_derivative]] int unseen_place() { return omp_get_thread_num() + 10 * omp_get_level() + 100 * omp_in_parallel(); }

// It has fewer iterations than threads.
double by_thread_number(const Vector& x) {
  const std::vector<Vector> rows(12, x);
  double sum = 0;
#pragma omp parallel for schedule(static, 1) reduction(+ : sum)
  for (int t = 0; t < 3; ++t)
    for (int i = omp_get_thread_num(); i < 12; i += omp_get_num_threads()) {
#pragma omp parallel for reduction(+ : sum)
      for (int j = 0; j < 2; ++j) sum += rows[i][i] * rows[i][j] * unseen_place();
    }
  return sum;
}

// Only the run shows that its shares must take turns.
double partial_sums(const Vector& x) {
  Vector sums(4, x[0]);
  double last = 0;
  int seen = 0;
#pragma omp parallel for firstprivate(seen) lastprivate(last)
  for (int i = 0; i < 3; ++i) sums[omp_get_thread_num()] *= last = x[i] * ++seen;
  return sums[0] + 2 * sums[1] + 3 * sums[2] + last;
}

TEST(OpenMP, EachShareSeesItsOwnThread) {
  expect_as_run<by_thread_number>();
  expect_as_run<partial_sums>();
}

double carried = 0;
#pragma omp threadprivate(carried)

// Each thread's variable lasts from one loop to the next, and `first` is the first thread's in all of them.
double thread_private(const Vector& x) {
  const int threads = omp_get_max_threads();
  const double* first = &carried;
  double sum = 0;
#pragma omp parallel for schedule(static, 1)
  for (int t = 0; t < threads; ++t) carried = x[t];
#pragma omp parallel for schedule(static, 2)
  for (int i = 0; i < 12; ++i) carried = carried * x[i] + 1;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 12; ++i) sum += i * carried * *first;
  return sum + carried;
}

TEST(OpenMP, EachThreadKeepsItsOwnVariable) { expect_as_run<thread_private>(); }

double weighted(double x) {
  double sum = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum)
  for (int i = 0; i < 3; ++i) sum += x * x * x * (omp_get_thread_num() + omp_get_num_threads());
  return sum;
}

double weighted_slope(double x) { return ebb::gradient<weighted>(x); }

TEST(OpenMP, SecondDerivativeSeesTheThreads) { EXPECT_EQ(ebb::gradient<weighted_slope>(2.0), 12 * 12); }

// A simd loop leaves its counters, and its linear variables, as a serial loop would.
double counters(const Vector& x) {
  int i = 0;
  int j = 0;
  int k = 1;
  const double* next = x.data();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (i = 0; i < 8; ++i) sum += x[i] * x[i];
  for (; i < 12; ++i) sum += x[i];
#pragma omp parallel for simd reduction(+ : sum) linear(k : 2) linear(next)
  for (i = 9; i > 0; i -= 2) {
    sum += x[k] * *next++ * i;
    k += 2;
  }
  sum += i * x[k] * *next;
#pragma omp simd collapse(2) reduction(+ : sum)
  for (i = 0; i < 2; ++i)
    for (j = 1; j < 4; ++j) sum += x[i] * x[j];
#pragma omp parallel for reduction(+ : sum)
  for (j = 0; j < 7; ++j) sum += x[j];
  return sum + x[i] * x[j];
}

TEST(OpenMP, CountersAfterTheLoop) { expect_as_run<counters>(); }

// ---- Regions ----

double region_in_phases(const Vector& x) {
  const int n = static_cast<int>(x.size());
  Vector u(n);
  Vector v(n);
  double scale = 0;
  double sum = 0;
  double last = 0;
  int i = 0;
#pragma omp parallel firstprivate(n)
  {
    const double own = x[omp_get_thread_num()] * omp_get_num_threads();
#pragma omp for nowait
    for (int k = 0; k < n; ++k) u[k] = std::sin(x[k]) * own;
#pragma omp for schedule(static, 2) lastprivate(last, i)
    for (i = 0; i < n; ++i) v[i] = last = x[i] * x[n - 1 - i];
#pragma omp single
    scale = u[1] * v[n - 1] + last * i;
#pragma omp master
    v[0] *= scale;
#pragma omp barrier
    if (n > 5) {
#pragma omp for reduction(+ : sum)
      for (int k = 0; k < n; ++k) sum += u[k] * v[(k + 5) % n] * scale + own;
    }
#pragma omp single nowait
    sum = std::sqrt(1 + sum * sum);
  }
  return sum;
}

// The loop over time is inside the region. Each thread has its own pointers, which it swaps, and its own history.
double steps_in_region(const Vector& x) {
  const int n = static_cast<int>(x.size());
  Vector a = x;
  Vector b = x;
  double change = 1;
  double result = 0;
#pragma omp parallel reduction(+ : result)
  {
    double* from = a.data();
    double* to = b.data();
    double history[3] = {x[0], x[1], 1.0 * omp_get_thread_num()};
    for (int step = 0; step < 50; ++step) {
#pragma omp single
      change = 0;
#pragma omp for reduction(max : change)
      for (int i = 1; i < n - 1; ++i) {
        to[i] = from[i] + 0.2 * (from[i - 1] - 2 * from[i] + from[i + 1]) + 0.01 * history[step % 3];
        change = std::max(change, std::abs(to[i] - from[i]));
      }
      std::swap(from, to);
      history[(step + 1) % 3] *= change;
      const bool is_done = change < 0.1;
#pragma omp barrier
      if (is_done) break;
    }
    result += history[1] + from[3] * from[4];
  }
  return result;
}

TEST(OpenMP, Barriers) {
  expect_as_run<region_in_phases>();
  expect_as_run<steps_in_region>();
}

double merged(const Vector& x) {
  const int n = static_cast<int>(x.size());
  Vector forces(n);
  Vector partial(omp_get_max_threads());
  double energy = 0;
  double least = 10;
#pragma omp parallel
  {
    Vector own(n);
    double own_energy = 0;
#pragma omp for nowait schedule(static, 1)
    for (int i = 0; i < n; ++i) {
      note_thread();
      for (int j = 0; j < i; ++j) {
        const double force = std::tanh(x[i] - x[j]);
        own[i] += force;
        own[j] -= force;
        own_energy += force * force;
      }
    }
    partial[omp_get_thread_num()] = own_energy;
#pragma omp critical(merge)
    {
      for (int i = 0; i < n; ++i) forces[i] += own[i];
      least = std::min(least, own[2]);
    }
#pragma omp atomic
    energy += own_energy;
  }
  return energy * partial.back() + forces[1] * forces[n - 2] + least;
}

void add_atomically(double& to, double term) {
#pragma omp atomic
  to += term;
}

int calls = 0;

void count_call() {
#pragma omp atomic
  ++calls;
}

double scattered(const Vector& x) {
  const int n = static_cast<int>(x.size());
  Vector bins(3, x[0]);
  double sum = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    count_call();
#pragma omp critical
    sum += x[i] * x[i];
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) add_atomically(bins[i % 3], x[i] * sum);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    omp_set_lock(&lock);
    bins[i % 2] *= 1 + 0.1 * x[i];
    omp_unset_lock(&lock);
  }
  omp_destroy_lock(&lock);
  add_atomically(sum, bins[0] * bins[1] / (100 + bins[2]));
  return sum;
}

TEST(OpenMP, CriticalSections) {
  expect_as_run<merged>();
  expect_as_run<scattered>();
  calls = 0;
  ebb::gradient<scattered>(start());
  EXPECT_EQ(calls, kCount);
}

double array_reductions(const Vector& x) {
  const int n = static_cast<int>(x.size());
  double moments[2][2] = {{x[0], 0}, {0, 1}};
  double greatest[3] = {-9, -9, -9};
  Vector storage(n, x[1]);
  double* bins = storage.data();
#pragma omp parallel for reduction(+ : moments, bins[2 : n - 4]) reduction(max : greatest[ : 2])
  for (int i = 0; i < n; ++i) {
    moments[i % 2][i / 2 % 2] += x[i] * x[i];
    bins[2 + (5 * i) % (n - 4)] += std::cos(x[i]);
    greatest[i % 2] = std::max(greatest[i % 2], x[i]);
  }
#pragma omp parallel
#pragma omp for reduction(* : bins[3])
  for (int i = 0; i < 4; ++i) bins[3] *= x[i];
  return moments[0][0] * moments[1][0] + bins[0] * bins[2] * bins[3] + greatest[0] * greatest[1] * greatest[2];
}

TEST(OpenMP, ArrayReductions) { expect_as_run<array_reductions>(); }

// clang-format off
#pragma omp declare reduction(join : Vector : omp_out.insert(omp_out.end(), omp_in.begin(), omp_in.end()))
#pragma omp declare reduction(rightmost : Point : omp_out = omp_in.x > omp_out.x ? omp_in : omp_out) initializer(omp_priv = omp_orig)
// clang-format on

struct Tally {
  double sum = 1;
  double term = 2;

  double run(const Vector& x) {
    Vector squares;
    Point first{-9, 0};
    Point second{-9, 0};
#pragma omp parallel for private(term) reduction(+ : sum) reduction(join : squares) reduction(rightmost : first, second)
    for (int i = 0; i < 12; ++i) {
      sum += term = x[i] * x[i];
      squares.push_back(term);
      if (x[i] > first.x) first = {x[i], term};
      if (-x[i] > second.x) second = {-x[i], term};
    }
    return std::accumulate(squares.begin(), squares.end(), term) * sum + first.y * second.x;
  }
};

double tally(const Vector& x) { return Tally().run(x); }

TEST(OpenMP, MembersAndDeclaredReductions) { expect_as_run<tally>(); }

void smooth(const Vector& from, Vector& to) {
#pragma omp for
  for (std::size_t i = 1; i < from.size(); ++i) to[i] = std::sin(from[i] * from[i - 1]);
}

double smooth_twice(Vector& a, Vector& b) {
  smooth(a, b);
  smooth(b, a);
  return a[2] * b[7];
}

double orphaned(const Vector& x) {
  Vector a = x;
  Vector b = x;
  double sum = smooth_twice(a, b);
#pragma omp parallel reduction(+ : sum)
  sum += smooth_twice(a, b);
  double first = 0;
  double second = 0;
#pragma omp parallel sections lastprivate(second)
  {
#pragma omp section
    first = sum * a[3];
#pragma omp section
    second = sum * b[4];
  }
  return first * second + sum;
}

TEST(OpenMP, DirectivesInCalleesAndSections) { expect_as_run<orphaned>(); }

// The labels and cases of a directive's body are as any others.
double jumps(const Vector& x) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 12; ++i) {
    double term = x[i];
    switch (i % 3) {
      case 0: term *= term; break;
      case 1: continue;
      default:
        if (term > 0) goto add;
    }
    term = std::sin(term);
  add:
    sum += term * x[0];
  }
  return sum;
}

TEST(OpenMP, JumpsInTheBody) { expect_as_run<jumps>(); }

// ---- Shadows that cannot be found before the loop ----

// NOLINTNEXTLINE(misc-no-recursion): so that it is not inlined.
double grow(const Vector& x, Vector own, int depth) {
  if (depth == 0) return own.front() * own.back();
  own.push_back(own.back() * x[depth]);
  return grow(x, own, depth - 1) + own[0];
}

double table[kCount];

// Rows that the threads replace, a recursion that makes objects, and a global.
double rows_and_calls(const Vector& x) {
  std::vector<Vector> rows(kCount, Vector(2, x[0]));
#pragma omp parallel for
  for (int i = 0; i < kCount; ++i) {
    rows[i] = Vector(20 + i % 7, table[i] = grow(x, rows[i], 2) * x[i]);
  }
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 1; i < kCount; ++i)
    for (int j = 0; j < 20; ++j) sum += rows[i][j] * rows[i - 1][j] * x[j] + table[j];
  return sum * sum;
}

struct [[gnu::packed]] Packed {
  char tag;
  double value;
};

double out_of_line(const Vector& x) {
  std::vector<Packed> all(kCount);
  for (int i = 0; i < kCount; ++i) all[i].value = x[i];
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) sum += all[i].value * all[7 * i % kCount].value;
  return sum * sum;
}

TEST(OpenMP, LoadedPointersAndCalls) { expect_right<rows_and_calls>(); }
TEST(OpenMP, PackedClass) { expect_right<out_of_line>(); }

[[no_derivative]] double weight_of(int i) { return 1 + (i + omp_get_level()) % 3; }

// A replay takes each thread's results of the call from a log.
double steps_with_effects(const Vector& x) {
  Vector u = x;
  Vector next = x;
  for (int step = 0; step < 60; ++step) {
#pragma omp parallel for
    for (int i = 1; i < kCount - 1; ++i)
      next[i] = u[i] + 0.05 * std::tanh(u[i - 1] - u[i + 1]) * (i < 90 ? weight_of(i) : 1);
    u.swap(next);
  }
  return u[2] * u[70] * u[100];
}

TEST(OpenMP, EffectsUnderBudget) {
  omp_set_num_threads(3);
  const Vector whole = ebb::gradient<steps_with_effects>(start());
  const std::size_t before = ebb::tape_budget();
  ebb::set_tape_budget(200'000);
  EXPECT_EQ(ebb::gradient<steps_with_effects>(start()), whole);
  ebb::set_tape_budget(before);
}

double alone(const Vector& x) {
  Vector a = x;
  Vector b = x;
  return smooth_twice(a, b);
}

double disagreeing(const Vector& x) {
  double sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  if (omp_get_thread_num() == 0) {
    sum += x[0];
#pragma omp barrier
  }
  return sum;
}

TEST(OpenMP, WhatOnlyTheRunCanTell) {
  EXPECT_THROW(ebb::gradient<disagreeing>(start()), std::logic_error);
#pragma omp parallel num_threads(2)
  {
    EXPECT_THROW(ebb::gradient<alone>(start()), std::logic_error);
    EXPECT_THROW(ebb::gradient<scattered>(start()), std::logic_error);
    EXPECT_NO_THROW(ebb::gradient<clauses>(start()));
  }
}

}  // namespace
