// Operations through which a derivative would be lost in silence.
// expected-note@* 7 {{is marked '[[differentiable]]'}}
#include <ebb/ebb.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

[[no_derivative]] void normalise(double* x);

[[differentiable]] double overwritten(double x) {
  double y = x * x;
  normalise(&y);  // expected-error {{expression is not differentiable}} expected-note {{'normalise' is marked '[[no_derivative]]', but could overwrite the active memory that it is handed}}
  return y;
}

[[differentiable]] float through_memcpy(float x) {
  std::uint32_t bits;
  std::memcpy(&bits, &x, sizeof x);
  bits >>= 1;
  std::memcpy(&x, &bits, sizeof x);  // expected-error {{expression is not differentiable}} expected-note {{rebuilt from its bits}}
  return x;
}

[[differentiable]] double through_bit_cast(double x) {
  const auto bits = __builtin_bit_cast(std::uint64_t, x);
  return __builtin_bit_cast(double, bits ^ 1U);  // expected-error {{expression is not differentiable}} expected-note {{rebuilt from its bits}}
}

[[differentiable]] double through_union(double x) {
  union {
    double value;
    std::uint64_t bits;
  } both{x};
  both.bits += 1;  // expected-error {{expression is not differentiable}} expected-note {{rebuilt from its bits}}
  return both.value;  // expected-error {{expression is not differentiable}} expected-note {{rebuilt from its bits}}
}

[[differentiable]] double through_assembly(double x) {
  asm("" : "+m"(x));  // expected-error {{expression is not differentiable}} expected-note {{assembly}}
  return x;
}

int compare(const void* a, const void* b);

[[differentiable]] double through_library(double* x) {
  std::qsort(x, 2, sizeof *x, compare);  // expected-error {{expression is not differentiable}} expected-note {{'qsort' is a library function with no known derivative}}
  return x[0];
}
