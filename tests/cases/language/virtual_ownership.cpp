// Layers are owned through a base, cloned, and deleted through it; one override is private, and one is covariant.
// at: 0.7 -0.4 1.3
// value: -0.26528160381017452
// gradient: -0.900225155778 -0.560664713328 -0.551960114591
#include <cmath>
#include <memory>
#include <vector>

class Layer {
 public:
  virtual ~Layer() = default;
  virtual Layer* clone() const = 0;
  double operator()(double t) const { return apply(t) + bias_; }

 protected:
  explicit Layer(double bias) : bias_(bias) {}

 private:
  virtual double apply(double t) const = 0;
  double bias_;
};
class Polynomial final : public Layer {
 public:
  Polynomial(double a, double b) : Layer(a * b), terms_{a, b} {}
  Polynomial* clone() const override { return new Polynomial(*this); }

 private:
  double apply(double t) const override { return terms_[0] * t * t + terms_[1] * t; }
  std::vector<double> terms_;
};
namespace {
struct Squash : Layer {
  explicit Squash(double bias) : Layer(bias) {}
  Layer* clone() const override { return new Squash(*this); }
  double apply(double t) const override { return std::tanh(t); }
};
}  // namespace

double probe(const double* x) {
  std::vector<std::unique_ptr<Layer>> layers;
  layers.push_back(std::make_unique<Polynomial>(x[0], x[1]));
  layers.push_back(std::make_unique<Squash>(x[1]));
  layers.emplace_back(layers.front()->clone());
  double y = x[2];
  for (const auto& layer : layers) y = (*layer)(y);
  return y;
}
