// A polymorphic class can be made only by its factory, and its abstract base calls a virtual function as it is built.
// at: 0.7 -0.4 1.3
// value: -1.248
// gradient: -1.04 3.12 -0.96
#include <memory>

class Source {
 public:
  virtual ~Source() = default;
  virtual double level() const = 0;
  virtual double gain() const { return 2; }
  double start = 0;

 protected:
  explicit Source(double first) { reset(first); }
  void reset(double first) { start = first * gain(); }
};
class Ramp : public Source {
 public:
  static std::unique_ptr<Source> make(double first, double slope) {
    return std::unique_ptr<Source>(new Ramp(first, slope));
  }
  double level() const override { return start * slope_; }
  double gain() const override { return slope_; }

 private:
  Ramp(double first, double slope) : Source(first), slope_(slope) {}
  double slope_;
};

double probe(const double* x) {
  const auto source = Ramp::make(x[0], x[1] * x[2]);
  return source->level() + source->gain();
}
