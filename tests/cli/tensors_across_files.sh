#!/usr/bin/env bash
# Tensors pass through a function of another file, whichever way each file is compiled.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >layer.h <<'END'
#include <ebb/tensor.h>

using Tensor = ebb::Tensor<double>;

[[differentiable]] Tensor layer(const Tensor& x, const Tensor& weights);
END

cat >layer.cpp <<'END'
#include "layer.h"

Tensor layer(const Tensor& x, const Tensor& weights) {
  Tensor y = x * weights;
  y(0) *= weights(1);
  return y;
}
END

cat >main.cpp <<'END'
#include <iostream>

#include "layer.h"

double loss(const Tensor& x, const Tensor& weights) { return sum(layer(x, weights)).item(); }

int main() {
  const Tensor x({2}, {2, 3});
  std::cout << ebb::gradient<loss>(x, ebb::wrt(Tensor(x)));
}
END

for name in main layer; do compile_both_ways "$name" -O0; done
libraries=$(ebb --library-path)
expect_output '(2) [6, 7]' ebb++ main.plugin.o layer.cli.o
expect_output '(2) [6, 7]' g++ main.cli.o layer.plugin.o -L"$libraries" -Wl,-rpath,"$libraries" -lebb_tensor
