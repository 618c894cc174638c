// Classes that are local to the function have virtual methods, and are kept in a vector.
// at: 0.7 -0.4 1.3
// value: -0.55979560000000006
// gradient: -1.599416 1.399489 -1.722448
#include <vector>

double probe(const double* x) {
  struct Term {
    virtual ~Term() = default;
    virtual double at(double t) const { return t; }
  };
  struct Scaled : Term {
    double factor;
    explicit Scaled(double k) : factor(k) {}
    double at(double t) const override { return factor * t * t; }
  };
  struct Point {
    double t;
    const Term* term;
  };
  const Term plain;
  const Scaled scaled(x[2]);
  std::vector<Point> points;
  for (int i = 0; i < 3; ++i) points.push_back({x[i], x[i] < 0 ? &plain : &scaled});
  double product = 1;
  for (const Point& point : points) product *= point.term->at(point.t);
  return product;
}
