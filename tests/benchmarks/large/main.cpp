// Times what docs/large-runs.md quotes. Its arguments are `budget MEGABYTES`, or `threads`.
#include <ebb/ebb.h>
#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;

Vector wave(int count) {
  Vector x(count);
  for (int i = 0; i < count; ++i) x[i] = 0.3 + 0.5 * std::sin(2 * M_PI * i / count) + 0.05 * std::sin(7.0 * i);
  return x;
}

template <class Action>
double seconds_for(Action action, int repeats = 1) {
  double best = INFINITY;
  for (int i = 0; i < repeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// ---- A run that is too long for its tape ----

// Burgers' equation with upwinding and a reaction, for as long as the time lasts: 100,000 steps.
double burgers(const Vector& initial) {
  const int n = static_cast<int>(initial.size());
  Vector u = initial;
  Vector next = initial;
  double time = 0;
  while (time < 99'999.5) {
    time += 1;
    for (int i = 1; i < n - 1; ++i) {
      const double slope = u[i] > 0 ? u[i] - u[i - 1] : u[i + 1] - u[i];
      next[i] = u[i] - 0.01 * u[i] * slope + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]) + 1e-5 * u[i] / (1 + u[i] * u[i]);
    }
    u.swap(next);
  }
  double energy = 0;
  for (const double value : u) energy += value * value;
  return energy;
}

void time_budget(std::size_t megabytes) {
  const Vector x = wave(2500);
  ebb::set_tape_budget(megabytes << 20U);
  double value = 0;
  Vector gradient;
  const double plain = seconds_for([&] { value = burgers(x); });
  const double whole = seconds_for([&] { gradient = ebb::gradient<burgers>(x); });
  double digest = 0;
  for (std::size_t i = 0; i < x.size(); ++i) digest += gradient[i] * std::cos(0.01 * static_cast<double>(i));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf(
      "budget %zu MB: function %.2f s, gradient %.2f s, peak %ld MB, value %.15g, digest of the gradient %.15g\n",
      megabytes, plain, whole, usage.ru_maxrss / 1024, value, digest);
}

// ---- Parallel loops ----

double pairs(const Vector& x) {
  const int n = static_cast<int>(x.size()) / 3;
  double energy = 0;
#pragma omp parallel for reduction(+ : energy) schedule(dynamic, 8)
  for (int i = 0; i < n; ++i) {
    for (int j = i + 1; j < n; ++j) {
      double r2 = 1;
      for (int k = 0; k < 3; ++k) r2 += (x[3 * i + k] - x[3 * j + k]) * (x[3 * i + k] - x[3 * j + k]);
      energy += 1 / (r2 * r2 * r2) - 1 / std::sqrt(r2);
    }
  }
  return energy;
}

double likelihood(const Vector& weights) {
  const int n = static_cast<int>(weights.size());
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int sample = 0; sample < 25'000; ++sample) {
    double score = 0;
    for (int k = 0; k < n; ++k) score += weights[k] * ((sample * 7 + k * 13) % 16 - 8) / n;
    sum += std::log(1 + std::exp(score));
  }
  return std::log(sum);
}

double plate(const Vector& initial) {
  const int n = static_cast<int>(std::sqrt(initial.size()));
  Vector u = initial;
  Vector next = initial;
  for (int step = 0; step < 40; ++step) {
#pragma omp parallel for
    for (int r = 1; r < n - 1; ++r) {
      for (int c = 1; c < n - 1; ++c) {
        const int i = r * n + c;
        next[i] = u[i] + 0.1 * (u[i - n] + u[i + n] + u[i - 1] + u[i + 1] - 4 * u[i]) + 0.01 * std::sin(u[i]);
      }
    }
    u.swap(next);
  }
  double energy = 0;
  for (const double value : u) energy += value * value;
  return energy;
}

template <double (*F)(const Vector&)>
void time_threads(const char* name, int size) {
  const Vector x = wave(size);
  double plain[2] = {INFINITY, INFINITY};
  double gradient[2] = {INFINITY, INFINITY};
  Vector found[2];
  [[maybe_unused]] volatile double value = 0;
  for (int round = 0; round < 40; ++round) {
    const int i = round % 2;
    omp_set_num_threads(i + 1);
    plain[i] = std::min(plain[i], seconds_for([&] { value = F(x); }, 2));
    gradient[i] = std::min(gradient[i], seconds_for([&] { found[i] = ebb::gradient<F>(x); }, 2));
  }
  double difference = 0;
  double largest = 0;
  for (int i = 0; i < size; ++i) {
    difference = std::max(difference, std::abs(found[0][i] - found[1][i]));
    largest = std::max(largest, std::abs(found[0][i]));
  }
  std::printf(
      "%-10s %6d inputs: function %8.3f ms, %.2fx on two threads; gradient %8.3f ms, %.2fx; they differ by %.0e\n",
      name, size, 1e3 * plain[0], plain[0] / plain[1], 1e3 * gradient[0], gradient[0] / gradient[1],
      difference / largest);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3 && std::string(argv[1]) == "budget") {
    time_budget(std::stoul(argv[2]));
  } else if (argc == 2 && std::string(argv[1]) == "threads") {
    for (const int size : {300, 6000}) time_threads<pairs>("pairs", size);
    time_threads<likelihood>("likelihood", 64);
    for (const int size : {40 * 40, 250 * 250}) time_threads<plate>("plate", size);
  } else {
    std::printf("usage: %s budget MEGABYTES | threads\n", argv[0]);
    return 2;
  }
}
