// An override that the file does not know would throw, so it cannot hand an active value to other unseen code.
// at: 2 3
// value: 12
// gradient: 12 4
// other file
void report_progress(int step);
#ifdef OTHER_FILE
void report_progress(int) {}
#else
#include <memory>
struct Curve {
  virtual ~Curve() = default;
  virtual double at(double t) const = 0;
};
struct Parabola : Curve {
  explicit Parabola(double given) : scale(given) {}
  double at(double t) const override { return scale * t * t; }
  double scale;
};
double probe(const double* x) {
  const std::unique_ptr<Curve> curve = std::make_unique<Parabola>(x[1]);
  report_progress(0);
  return curve->at(x[0]);
}
#endif
