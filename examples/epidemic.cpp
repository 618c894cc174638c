// Fits the SIR model of an epidemic to an outbreak of influenza at an English boarding school in January 1978.
//
// The counts are those of the R package `outbreaks` (influenza_england_1978_school), which takes them from
// "Influenza in a boarding school", British Medical Journal, 4 March 1978, page 587.
#include <ebb/ebb.h>

#include <array>
#include <cmath>
#include <cstdio>

constexpr double pupils = 763;
constexpr int days = 14;
constexpr double in_bed[days] = {3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4};

// The model is ordinary C++, with nothing in it for Ebb's sake.

struct State {
  double susceptible;
  double infected;
};

State slope(State y, double infection_rate, double recovery_rate) {
  const double infections = infection_rate * y.susceptible * y.infected / pupils;
  return {-infections, infections - recovery_rate * y.infected};
}

State advance(State y, State k, double dt) {
  return {y.susceptible + dt * k.susceptible, y.infected + dt * k.infected};
}

// One day, by a classical Runge-Kutta step for each hour.
State next_day(State y, double infection_rate, double recovery_rate) {
  constexpr int steps = 24;
  constexpr double dt = 1.0 / steps;
  for (int step = 0; step < steps; ++step) {
    const State k1 = slope(y, infection_rate, recovery_rate);
    const State k2 = slope(advance(y, k1, dt / 2), infection_rate, recovery_rate);
    const State k3 = slope(advance(y, k2, dt / 2), infection_rate, recovery_rate);
    const State k4 = slope(advance(y, k3, dt), infection_rate, recovery_rate);
    y.susceptible += dt / 6 * (k1.susceptible + 2 * k2.susceptible + 2 * k3.susceptible + k4.susceptible);
    y.infected += dt / 6 * (k1.infected + 2 * k2.infected + 2 * k3.infected + k4.infected);
  }
  return y;
}

constexpr State one_case = {pupils - 1, 1};

// The mean squared error. The parameters are the logarithms of the two rates, which keeps the rates positive.
double misfit(const double* log_rates) {
  const double infection_rate = std::exp(log_rates[0]);
  const double recovery_rate = std::exp(log_rates[1]);
  State y = one_case;
  double sum = 0;
  for (const double observed : in_bed) {
    y = next_day(y, infection_rate, recovery_rate);
    sum += (y.infected - observed) * (y.infected - observed);
  }
  return sum / days;
}

using Parameters = std::array<double, 2>;

// Gradient descent, with a step that halves until the misfit falls enough. Returns whether it converged.
bool fit(Parameters& x) {
  std::printf("step  rms error  infection rate  recovery rate  |gradient|\n");
  double rate = 1e-5;
  for (int step = 0; step < 500; ++step) {
    Parameters dx{};
    const double value = ebb::reverse<misfit>(ebb::active(x.data(), dx.data(), x.size()));

    const double norm = std::hypot(dx[0], dx[1]);
    const bool converged = norm < 1e-4 * value;
    if (step % 5 == 0 || converged) {
      std::printf("%4d  %9.3f  %14.4f  %13.4f  %10.1e\n", step, std::sqrt(value), std::exp(x[0]), std::exp(x[1]), norm);
    }
    if (converged) return true;

    Parameters trial{};
    rate *= 4;
    do {
      rate /= 2;
      trial = {x[0] - rate * dx[0], x[1] - rate * dx[1]};
    } while (rate > 1e-12 && !(misfit(trial.data()) < value - 0.3 * rate * norm * norm));
    x = trial;
  }
  return false;
}

int main() {
  Parameters x = {std::log(1.0), std::log(0.2)};
  // A gradient that is wrongly zero would pass for convergence, so the fit must also be a good one.
  if (!fit(x) || !(std::sqrt(misfit(x.data())) < 20)) {
    std::printf("The fit did not converge.\n");
    return 1;
  }

  const double infection_rate = std::exp(x[0]);
  const double recovery_rate = std::exp(x[1]);
  std::printf("\n day  in bed   model\n");
  State y = one_case;
  for (int day = 0; day < days; ++day) {
    y = next_day(y, infection_rate, recovery_rate);
    std::printf("%4d  %6.0f  %6.1f\n", day + 1, in_bed[day], y.infected);
  }
  std::printf("\nInfection rate %.3f a day, recovery rate %.3f a day: each case lasts %.1f days, and R0 = %.2f.\n",
              infection_rate, recovery_rate, 1 / recovery_rate, infection_rate / recovery_rate);
}
