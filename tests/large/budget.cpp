// Time loops under budgets far below their tapes, against their whole tapes and against finite differences.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <sstream>
#include <vector>

#include "../programs/scoped_budget.h"

namespace {

using Vector = std::vector<double>;

constexpr int kCells = 24;
constexpr int kSteps = 1500;

// Each tape here is several times the first, and the second leaves room for only a few checkpoints.
constexpr std::array<std::size_t, 2> kBudgets{120'000, 64'000};

Vector start() {
  Vector x(kCells);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 0.6 * std::sin(1.0 + static_cast<double>(i)) + 0.1;
  return x;
}

double rate(const double* u, int i) {
  return 0.2 * (u[(i + 1) % kCells] - 2 * u[i] + u[(i + kCells - 1) % kCells]) + std::sin(u[i]) - u[i] * u[i] * u[i];
}

void advance(const double* u, double dt, double* next) {
  for (int i = 0; i < kCells; ++i) next[i] = u[i] + dt * rate(u, i);
}

double score(const Vector& u) {
  double sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i) sum += u[i] * u[i] / static_cast<double>(i + 1);
  return sum;
}

template <class Value, class Gradient>
void expect_same_under_budgets(Value value, Gradient gradient, double tolerance = 1e-6) {
  const Vector x = start();
  const Vector whole = gradient(x);
  Vector above = x;
  Vector below = x;
  double slope = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double direction = std::cos(static_cast<double>(3 * i));
    above[i] += 1e-6 * direction;
    below[i] -= 1e-6 * direction;
    slope += whole[i] * direction;
  }
  EXPECT_GT(std::abs(slope), 1e-3);
  EXPECT_NEAR(slope, (value(above) - value(below)) / 2e-6, tolerance * (1 + std::abs(slope)));
  for (const std::size_t bytes : kBudgets) {
    const Budget budget(bytes);
    const Vector found = gradient(x);
    for (std::size_t i = 0; i < x.size(); ++i) EXPECT_NEAR(found[i], whole[i], 1e-11) << bytes << " bytes, at " << i;
  }
}

template <double (*F)(const Vector&)>
void expect_same_under_budgets(double tolerance = 1e-6) {
  expect_same_under_budgets(F, [](const Vector& x) { return ebb::gradient<F>(x); }, tolerance);
}

double swapped(const Vector& x) {
  Vector u = x;
  Vector next(x.size());
  for (int step = 0; step < kSteps; ++step) {
    advance(u.data(), 1e-3 * (1 + x[0]), next.data());
    std::swap(u, next);
  }
  return score(u);
}

TEST(Budget, SwappedBuffers) { expect_same_under_budgets<swapped>(); }

void relax(const Vector& from, Vector& to, int end) {
  for (int i = 1; i < end; ++i) to[i] = from[i] + 0.001 * rate(from.data(), i);
}

// No checkpoint has `half`, whose ends are set once, unless the part that a step writes varies.
template <bool Varies>
double half_steps(const Vector& x) {
  Vector u(kCells);
  Vector half(kCells);
  for (int i = 0; i < kCells; ++i) u[i] = half[i] = x[i];
  for (int step = 0; step < kSteps; ++step) {
    relax(u, half, kCells - 1 - (Varies ? step / 100 : 0));
    relax(half, u, kCells - 1);
  }
  return score(u);
}

TEST(Budget, ScratchWithFixedEnds) { expect_same_under_budgets<half_steps<false>>(); }
TEST(Budget, ScratchThatKeepsOldValues) { expect_same_under_budgets<half_steps<true>>(); }

TEST(Budget, TooSmallForOneStep) {
  {
    const Budget budget(300);
    try {
      ebb::gradient<swapped>(start());
      ADD_FAILURE();
    } catch (const ebb::OutOfTape& error) {
      EXPECT_NE(std::string(error.what()).find("budget is 300"), std::string::npos) << error.what();
    }
  }
  EXPECT_THROW(ebb::set_tape_budget(0), std::invalid_argument);
  expect_same_under_budgets<swapped>();
}

Vector stepped(const Vector& u, double dt) {
  Vector next(u.size());
  advance(u.data(), dt, next.data());
  return next;
}

// Steps are rejected and tried again, and their number is not known.
double adaptive(const Vector& x) {
  Vector u = x;
  Vector history;
  double dt = 1e-3;
  for (double t = 0; t < 1.5;) {
    Vector coarse = stepped(u, dt);
    const Vector fine = stepped(stepped(u, dt / 2), dt / 2);
    if (std::abs(coarse[3] - fine[3]) > 1e-7) {
      dt /= 2;
      continue;
    }
    t += dt;
    if (dt < 2e-3) dt *= 1.25;
    if (u[5] > 0) coarse[5] *= 0.9999;
    u = std::move(coarse);
    if (history.size() < 40) history.push_back(u[1]);
  }
  return score(u) + score(history);
}

TEST(Budget, AdaptiveStepsWithTemporaries) { expect_same_under_budgets<adaptive>(); }

double scalar(const Vector& x) {
  double position = x[0];
  double speed = x[1];
  for (long step = 0; step < 40L * kSteps; ++step) {
    speed -= 1e-4 * (std::sin(position) + x[2] * speed * speed * speed);
    position += 1e-4 * speed;
  }
  return position * speed;
}

TEST(Budget, ScalarState) { expect_same_under_budgets<scalar>(); }

TEST(Budget, PullbackCalledTwice) {
  const Vector whole = ebb::gradient<swapped>(start());
  const Budget budget(kBudgets[0]);
  const auto pullback = ebb::value_with_pullback<swapped>(start()).second;
  for (const double seed : {1.0, -2.0}) {
    const Vector found = pullback(seed);
    for (std::size_t i = 0; i < whole.size(); ++i) EXPECT_NEAR(found[i], seed * whole[i], 1e-11);
  }
}

int draws = 0;

[[no_derivative]] double draw() { return std::sin(++draws); }

double noisy(const Vector& x, std::minstd_rand& engine, std::ostream& log, int& reports) {
  Vector u = x;
  Vector next(x.size());
  std::normal_distribution<double> normal;
  std::minstd_rand own(5);  // NOLINT(bugprone-random-generator-seed): each run must draw the same.
  for (int step = 0; step < kSteps; ++step) {
    const double kick = 1e-3 * draw();
    advance(u.data(), 1e-3, next.data());
    for (int i = 0; i < kCells; ++i) u[i] = next[i] * (1 + kick + 1e-3 * normal(engine)) + 1e-6 * (own() % 8);
    if (step % 100 == 0) {
      log << "step " << step << ": " << std::to_string(u[0]) << '\n';
      ++reports;
    }
  }
  return score(u);
}

TEST(Budget, EffectsHappenOnce) {
  const auto run = [](auto call) {
    std::minstd_rand engine(3);  // NOLINT(bugprone-random-generator-seed): each run must draw the same.
    std::ostringstream log;
    int reports = draws = 0;
    auto result = call(engine, log, reports);
    EXPECT_EQ(draws, kSteps);
    EXPECT_EQ(reports, kSteps / 100);
    return std::pair(result, log.str() + std::to_string(engine()));
  };
  const auto value = [&](const Vector& x) { return run([&](auto&... state) { return noisy(x, state...); }); };
  expect_same_under_budgets([&](const Vector& x) { return value(x).first; },
                            [&](const Vector& x) {
                              const auto found = run([&](auto&... state) { return ebb::gradient<noisy>(x, state...); });
                              EXPECT_EQ(found.second, value(x).second);
                              return found.first;
                            });
}

std::array<double, kCells> field;

// The state is the caller's, a global and a scratch argument, each of which must end as the function leaves it.
double in_place(double* u, double* scratch) {
  for (int step = 0; step < kSteps / 3; ++step) {
    advance(u, 1e-3, scratch);
    for (int i = 0; i < kCells; ++i) field[i] = (step == 0 ? 0 : field[i] / 2) + scratch[i];
    for (int i = 0; i < kCells; ++i) u[i] = scratch[i] + 1e-4 * field[i];
  }
  const double result = u[0] * field[1] + scratch[2];
  u[3] = scratch[4] = 0;
  return result;
}

TEST(Budget, StateOfTheCaller) {
  const auto value = [](Vector& u) {
    Vector scratch(kCells);
    return in_place(u.data(), scratch.data());
  };
  const auto gradient = [&](const Vector& x) {
    Vector expected = x;
    value(expected);
    const auto expected_field = field;
    Vector u = x;
    Vector du(kCells);
    Vector scratch(kCells);
    ebb::reverse<in_place>(ebb::active(u.data(), du.data(), kCells), scratch.data());
    for (int i = 0; i < kCells; ++i) {
      EXPECT_NEAR(u[i], expected[i], 1e-12);
      EXPECT_NEAR(field[i], expected_field[i], 1e-12);
    }
    EXPECT_EQ(scratch[4], 0);
    return du;
  };
  expect_same_under_budgets([&](Vector u) { return value(u); }, gradient);
}

struct Solver {
  explicit Solver(const Vector& x) : levels(2, x) {}

  void run(int steps, double dt) {
    for (int step = 0; step < steps; ++step) {
      advance(levels[0].data(), dt, levels[1].data());
      for (int i = 0; i < kCells; ++i) levels[0][i] = levels[1][i] > 0.55 ? 0.9999 * levels[1][i] : levels[1][i];
    }
  }

  std::vector<Vector> levels;
};

// One run of the inner loop is too much for the budget, and so are all of the short ones together.
double experiments(const Vector& x) {
  double total = 0;
  for (int shot = 0; shot < 12; ++shot) {
    Solver solver(x);
    solver.run(shot % 6 == 1 ? kSteps / 3 : 20, 1e-3 * (1 + total / 100));
    total += score(solver.levels[0]);
  }
  return total;
}

TEST(Budget, LoopsWithinLoops) { expect_same_under_budgets<experiments>(1e-4); }

double two_phases(const Vector& x) {
  double u[kCells];
  double next[kCells];
  std::copy(x.begin(), x.end(), u);
  double running = 0;
  for (int step = 0; step < kSteps / 2; ++step) {
    advance(u, 1e-3, next);
    std::copy(next, next + kCells, u);
    running += 1e-3 * u[step % kCells];
  }
  int steps = 0;
  do {
    advance(u, 1e-3 * running * running, next);
    std::copy(next, next + kCells, u);
  } while (++steps < kSteps / 2 && u[0] < 100);
  return u[7] + running;
}

TEST(Budget, OneLoopAfterAnother) { expect_same_under_budgets<two_phases>(); }

double failing(const Vector& x, int last) {
  Vector u = x;
  for (int step = 0; step < kSteps; ++step) {
    if (step == last) throw std::runtime_error("unstable");
    u = stepped(u, 1e-3);
  }
  return score(u);
}

TEST(Budget, ExceptionAmongCheckpoints) {
  const Budget budget(kBudgets[0]);
  EXPECT_THROW(ebb::gradient<failing>(start(), kSteps - 100), std::runtime_error);
  expect_same_under_budgets([](const Vector& x) { return failing(x, -1); },
                            [](const Vector& x) { return ebb::gradient<failing>(x, -1); });
}

// At each of these budgets the tape runs out somewhere else: going forward, at a checkpoint, or in a replay.
TEST(Budget, EitherRightOrThrows) {
  const auto gradient = [] { return ebb::gradient<failing>(start(), -1); };
  const Vector whole = gradient();
  int failures = 0;
  int successes = 0;
  for (std::size_t bytes = 200; bytes < 20'000; bytes += successes > 0 ? 6000 : bytes / 8) {
    const Budget budget(bytes);
    try {
      EXPECT_NEAR(gradient()[0], whole[0], 1e-11) << bytes;
      ++successes;
    } catch (const ebb::OutOfTape&) {
      ++failures;
    }
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(successes, 0);
}

double* hidden = nullptr;

[[no_derivative]] void tamper() { hidden[0] += 1e-3; }

// Ebb cannot tell that this one writes floating values.
std::uintptr_t hidden_address = 0;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
[[no_derivative]] void tamper_unseen() { reinterpret_cast<double*>(hidden_address)[0] += 1e-3; }

template <void (*Tamper)()>
double forced(const Vector& x, const Vector& forcing) {
  Vector u = x;
  Vector next(x.size());
  for (int step = 0; step < kSteps; ++step) {
    Tamper();
    advance(u.data(), 1e-3, next.data());
    for (int i = 0; i < kCells; ++i) u[i] = next[i] * (1 + 1e-3 * forcing[i]);
  }
  return score(u);
}

TEST(Budget, ReplayFollowsWhatAConstantFunctionStores) {
  Vector forcing;
  const auto fresh = [&]() -> const Vector& {
    forcing.assign(kCells, 0);
    hidden = forcing.data();
    return forcing;
  };
  expect_same_under_budgets([&](const Vector& x) { return forced<tamper>(x, fresh()); },
                            [&](const Vector& x) { return ebb::gradient<forced<tamper>>(ebb::wrt(x), fresh()); });
  hidden = nullptr;
}

TEST(Budget, ReplayThatDiffersThrows) {
  Vector forcing(kCells);
  hidden_address = reinterpret_cast<std::uintptr_t>(forcing.data());
  const Budget budget(kBudgets[0]);
  EXPECT_THROW(ebb::gradient<forced<tamper_unseen>>(ebb::wrt(start()), forcing), std::logic_error);
}

// The default budget follows the least limit of the process's control group and of each one above it.
class ControlGroups : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    write("/proc/meminfo", "MemTotal:  1000 kB\nMemFree:  1 kB");
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text << '\n';
  }
  std::size_t limit() const { return ebb::detail::MemoryLimit(root_.c_str()).bytes(); }

 private:
  std::string root_ = testing::TempDir() + "groups-XXXXXX";
};

TEST_F(ControlGroups, OfVersion2) {
  EXPECT_EQ(limit(), 1'024'000U);
  write("/proc/self/cgroup", "0::/jobs/job:7/step");
  write("/sys/fs/cgroup/jobs/other/memory.max", "100");
  write("/sys/fs/cgroup/jobs/job:7/step/memory.max", "max");
  write("/sys/fs/cgroup/jobs/memory.max", "9000");
  EXPECT_EQ(limit(), 9000U);
  write("/sys/fs/cgroup/jobs/job:7/step/memory.max", "8000");
  EXPECT_EQ(limit(), 8000U);
  write("/sys/fs/cgroup/memory.max", "7000");
  EXPECT_EQ(limit(), 7000U);
  write("/proc/self/limits", "Max data size  unlimited  unlimited  bytes\nMax address space  6000  unlimited  bytes");
  EXPECT_EQ(limit(), 6000U);
}

TEST_F(ControlGroups, OfVersion1InAContainer) {
  write("/proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/pod a/box/inner\n0::/other");
  write("/proc/self/mountinfo",
        "30 20 0:25 / /cpu rw - cgroup cgroup rw,cpu\n"
        "31 20 0:26 /pod /sibling rw - cgroup cgroup rw,blkio,memory\n"
        "32 20 0:26 /pod\\040a/box /my\\040groups rw,nosuid master:9 - cgroup cgroup rw,blkio,memory");
  for (const std::string unrelated : {"/cpu", "/sibling", "/my groups/other"})
    write(unrelated + "/memory.limit_in_bytes", "100");
  write("/my groups/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(limit(), 1'024'000U);
  write("/my groups/inner/memory.limit_in_bytes", "9000");
  EXPECT_EQ(limit(), 9000U);
  write("/my groups/memory.stat", "cache 1\nhierarchical_memory_limit 8000\nhierarchical_memsw_limit 2");
  EXPECT_EQ(limit(), 8000U);
}

}  // namespace
