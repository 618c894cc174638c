#!/usr/bin/env bash
# clangd, which loads no plugin, finds no fault in a source that uses Ebb, under the flags of either driver.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >model.cpp <<'END'
#include <ebb/ebb.h>

struct Model {
  [[differentiable]] double loss(double x, [[no_derivative]] double y) const { return weight * x * y; }
  double weight;
  [[ebb::no_derivative]] double rate;
};

double clip(double x);
[[derivative_of(clip)]] static auto clip_derivative(double x) {
  return ebb::with_pullback(clip(x), [](double v) { return v; });
}

int main() {
  Model model{1, 2};
  ebb::update(model, ebb::gradient<&Model::loss>(ebb::wrt(model), 1.0, 2.0), -0.1);
  return ebb::gradient([](double x) { return clip(x); }, 1.0) > 0;
}
END

for plugin in '' "-fplugin=$(ebb --plugin-path)"; do
  printf '%s\n' -std=c++17 -Wall -Wextra -Werror "-I$(ebb --include-path)" "$plugin" >compile_flags.txt
  "clangd-$clang_version" --check=model.cpp --check-locations=false >messages 2>&1 || fail "$(cat messages)"
  expect_message 'All checks completed, 0 errors'
done
