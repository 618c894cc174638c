// Vectors of plain structs are value-initialised, built by default member initialisers, filled and copied.
// at: 0.7 -0.4 1.3
// value: -3.1583999999999994
// gradient: -7.424 7.896 -1.568
#include <vector>

struct Point {
  double x, y;
};
struct Particle {
  Point at;
  double mass = 2;
  int hits = 1;
};

double probe(const double* x) {
  std::vector<Point> forces(2);
  std::vector<Particle> still(2), moving(2, Particle{{x[0], x[1]}, x[2], 3});
  const std::vector<Particle> before = moving;
  double total = 0;
  for (int i = 0; i < 2; ++i) {
    forces[i].x += moving[i].mass * moving[i].at.x * still[i].mass + still[i].at.y;
    moving[1 - i].at.x *= forces[i].x + forces[i].y;
    total += moving[i].at.x * before[i].at.y * (before[i].hits + still[i].hits);
  }
  return total;
}
