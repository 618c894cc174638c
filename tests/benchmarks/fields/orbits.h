// Small vector classes: gravitating bodies, stepped by the leapfrog method.
#pragma once

#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace orbits {

struct Vec3 {
  double x = 0, y = 0, z = 0;
  Vec3& operator+=(const Vec3& o) {
    x += o.x;
    y += o.y;
    z += o.z;
    return *this;
  }
  friend Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec3 operator*(double s, const Vec3& a) { return {s * a.x, s * a.y, s * a.z}; }
  double norm_squared() const { return x * x + y * y + z * z; }
};

struct Body {
  Vec3 position;
  Vec3 velocity;
};

struct Data {
  int bodies;
  int steps;
  double dt;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int bodies = scale ? 100 : 12;
  return {{bodies, scale ? 300 : 25, 0.001}, uniform_values(3 * bodies, -1, 1, 16)};
}

inline double objective(const double* x, const Data& data) {
  std::vector<Body> bodies(data.bodies);
  for (int i = 0; i < data.bodies; ++i) bodies[i].position = {x[3 * i], x[3 * i + 1], x[3 * i + 2]};
  for (int step = 0; step < data.steps; ++step) {
    for (Body& body : bodies) {
      Vec3 pull;
      for (const Body& other : bodies) {
        const Vec3 gap = other.position - body.position;
        const double r2 = gap.norm_squared() + 0.1;
        pull += 1 / (r2 * std::sqrt(r2)) * gap;
      }
      body.velocity += data.dt * pull;
    }
    for (Body& body : bodies) body.position += data.dt * body.velocity;
  }
  double spread = 0;
  for (const Body& body : bodies) spread += body.position.norm_squared();
  return spread;
}

}  // namespace orbits
