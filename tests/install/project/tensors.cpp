#include <ebb/tensor.h>

#include <cstdio>

float peak(const ebb::Tensor<float>& x) { return max(x * x).item(); }

int main() {
  const auto slopes = ebb::gradient<peak>(ebb::Tensor<float>({2}, {1, 3}));
  std::printf("%g %g\n", slopes(0), slopes(1));
}
