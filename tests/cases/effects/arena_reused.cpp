// Integers that an arena hands out where doubles were overwrite those doubles.
// at: 1
// value: 3
// gradient: 48
#include <new>
int pick = 3;
double probe(const double* x) {
  alignas(16) unsigned char arena[128];
  double* a = new (arena) double[16];
  for (int i = 0; i < 16; ++i) a[i] = x[0];
  double product = 1;
  for (int i = 0; i < 16; ++i) product *= a[i];
  int* k = new (arena) int[32];
  for (int i = 0; i < 32; ++i) k[i] = i;
  return product * k[pick];
}
