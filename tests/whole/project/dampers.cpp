#include <cmath>

#include "models.h"

namespace models {
namespace {

class Simple : public Law {
 public:
  explicit Simple(double rate) : rate_(rate) {}
  double force(double stretch) const override { return std::tanh(rate_ * stretch); }

 private:
  double rate_;
};

}  // namespace

std::unique_ptr<Law> make_damper(double rate) { return std::make_unique<Simple>(rate); }

Body::Body(double density) : volume_(density + 1) {
  const Massive& self = *this;
  mass = density * self.weight();
}

Settings::Settings() : gravity(9.81) {}

Body::~Body() = default;
double Body::weight() const { return volume_ * mass; }

}  // namespace models

double boost::left_to_the_program(double x) { return x * x; }
