/* What C has that C++ has not, or reads otherwise. */
#include <assert.h>
#include <stdbool.h>
#include <string.h>
#include <tgmath.h>

#include "numerics.h"

#define MAGNITUDE(x) _Generic((x), float: fabsf, default: fabs)(x)

enum { kTerms = 3 };

double expressions(double x) {
  double a, b;
  int i = 0;
  a = b = x * x;
  const bool is_large = a > 1;
  const int tests = (a > 1) + !(b < 0) + (i == 0 && x) + is_large;
  while (++i < kTerms) a += (b *= sin(x));
  assert(tests > 0);
  return tests * a + MAGNITUDE(b - 9) + sizeof 'a' * pow(x, 3) + (i--, i) * x;
}

typedef struct {
  double x, y;
} Point;

struct Segment {
  Point ends[2];
  unsigned is_open : 1;
  union {
    double length;
    float rough;
  };
};

static Point scaled(Point p, double by) {
  p.x *= by;
  p.y *= by;
  return p;
}

static struct Segment spanning(const Point* restrict from, const Point* restrict to) {
  struct Segment made = {.ends[1] = *to, .is_open = 1};
  made.ends[0] = *from;
  made.length = hypot(to->x - from->x, to->y - from->y);
  return made;
}

double structs(double x) {
  Point p = {x, 2}, q, r;
  r = q = scaled(p, x);
  struct Segment copy, s = spanning(&(Point){.y = x}, &r);
  memcpy(&copy.ends, &s.ends, sizeof s.ends);
  const Point chosen = x > 1 ? q : p;
  return s.is_open * s.length + p.x + scaled(chosen, 3).y + spanning(&p, &q).ends[1].x + copy.ends[1].y;
}

static void multiply(int n, int m, double a[n][m], const double v[static m], double out[n]) {
  const int columns = m;
  m = 0; /* The rows keep their length. */
  for (int i = 0; i < n; ++i) {
    out[i] = 0;
    for (int j = 0; j < columns; ++j) out[i] += a[i][j] * v[j];
  }
}

double matrices(double x) {
  int n = 2 + (x > 0), m = n + 1;
  typedef double Row[m];
  Row a[n];
  double out[n];
  for (size_t i = 0; i < sizeof a / sizeof a[0]; ++i)
    for (int j = 0; j < m; ++j) a[i][j] = cos(x * (i + 2 * j));
  multiply(n, m, a, (double[]){x, 1, x * x, 2}, out);
  double (*halves)[n - 1] = (double (*)[n - 1]) a;
  return out[0] * out[n - 1] + halves[3][1];
}

double complex_numbers(double x) {
  double complex z = x + 2 * I, w;
  w = z *= z;
  return creal(exp(w / 7) * conj(z)) + fabs(w);
}

/* These are the program's own, though libc has functions of the same names. */
double y1(double x);
void note(const char* format, ...);
double gamma(double x) { return x * x * x; }

double names(double x) {
  total_weight = x;
  note("%g", x);
  return gamma(x) + y1(total_weight);
}
