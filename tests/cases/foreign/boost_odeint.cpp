// Boost.Odeint, as installed, integrates a driven pendulum with a fixed step and with an adaptive one.
// at: 0.7 -0.4 1.3
// value: 1.4883392818044097
// gradient: 0.421951823123 0.236194368587 2.60430632512
// tolerance: 1e-6
// slow to compile
#include <array>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_const.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <cmath>
#include <vector>

struct Pendulum {
  double damping, drive;
  template <class State>
  void operator()(const State& y, State& rate, double t) const {
    rate[0] = y[1];
    rate[1] = drive * std::cos(t) - damping * y[1] - std::sin(y[0]);
  }
};

double probe(const double* x) {
  namespace odeint = boost::numeric::odeint;
  const Pendulum system{x[0], x[1]};
  std::array<double, 2> fixed{x[2], 0};
  double area = 0;
  odeint::integrate_const(odeint::runge_kutta4<std::array<double, 2>>(), system, fixed, 0.0, 2.0, 0.05,
                          [&](const auto& y, double) { area += 0.05 * y[0] * y[0]; });
  std::vector<double> adaptive(fixed.begin(), fixed.end());
  odeint::integrate_adaptive(odeint::make_controlled<odeint::runge_kutta_dopri5<std::vector<double>>>(1e-12, 1e-12),
                             system, adaptive, 2.0, 4.0, 0.1);
  return area + adaptive[0] * adaptive[1];
}
