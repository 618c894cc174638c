#!/usr/bin/env bash
# The parts of the standard library that libstdc++ and libc++ build differently, under each standard.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >model.cpp <<'END'
#include <ebb/ebb.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <sstream>
#include <unordered_map>
#include <vector>

struct Times {
  double operator()(double x) const { return factor * x; }
  double factor;
};

double model(const std::vector<double>& x) {
  std::vector<double> sorted = x;
  std::sort(sorted.begin(), sorted.end());
  const auto least = std::make_shared<double>(sorted[0]);
  const std::weak_ptr<double> watcher = least;
  std::unordered_map<int, double> table{{7, sorted[2]}};
#ifdef WITH_LAMBDA
  const std::function<double(double)> times = [&](double t) { return *watcher.lock() * t; };
#else
  const std::function<double(double)> times = Times{*watcher.lock()};
#endif
  std::ostringstream log;
  log << std::string("least: ") << *least;
  return times(table[7]) + sorted[1];
}

int main() {
  const std::vector<double> slopes = ebb::gradient<model>(std::vector{5.0, 2.0, 3.0});
  std::printf("%g %g %g\n", slopes[0], slopes[1], slopes[2]);
}
END

check() {
  "$@" -Wall -Wextra -Werror model.cpp -o program
  [[ $(./program) == '2 5 1' ]] || fail "$*: the program printed '$(./program)'"
}
# Debian's shared libc++ is older than its headers.
libcxx=(-stdlib=libc++ -static-libstdc++ -lc++abi)
check ebb++ -DWITH_LAMBDA -std=c++17 "${libcxx[@]}"
check ebb++ -DWITH_LAMBDA -std=c++23 "${libcxx[@]}"
check ebb compile -- "$clang" -std=c++20 "${libcxx[@]}"
check ebb++ -DWITH_LAMBDA -std=c++23
check ebb compile -- g++ -std=c++23
