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

}  // namespace models
