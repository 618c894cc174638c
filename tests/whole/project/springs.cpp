#include <sstream>

#include "models.h"
#include "numerics.h"

// It would break Ebb's headers.
#define value 2

namespace models {
namespace {

class Simple : public Law {
 public:
  explicit Simple(double stiffness) : stiffness_(stiffness) {}
  double force(double stretch) const override { return stiffness_ * stretch; }

 private:
  double stiffness_;
};

struct Slack : std::domain_error {
  using std::domain_error::domain_error;
};

double largest = 0;

}  // namespace

std::unique_ptr<Law> make_spring(double stiffness) { return std::make_unique<Simple>(value * stiffness); }

struct Chain::Parts {
  std::vector<std::unique_ptr<Law>> laws;
};

Chain::Chain() : parts_(new Parts) {}
Chain::~Chain() = default;
void Chain::add(std::unique_ptr<Law> law) { parts_->laws.push_back(std::move(law)); }

double Chain::force(double stretch) const {
  if (stretch < 0) {
    std::ostringstream message;
    message << "a chain of " << parts_->laws.size() << " cannot push";
    throw Slack(message.str());
  }
  double sum = largest = 0;
  for (const auto& law : parts_->laws) {
    const double part = law->force(stretch);
    sum += part;
    if (part > largest) largest = part;
  }
  return sum + largest;
}

static double force_of(double stretch, void* chain) { return static_cast<const Chain*>(chain)->force(stretch); }

double Chain::work(double stretch) const {
  const Integrand f{force_of, const_cast<Chain*>(this)};
  Workspace* workspace = new_workspace(kSimpson, 4);
  const double integral = integrate(workspace, &f, 0, stretch);
  free_workspace(workspace);
  return integral;
}

double twice(const std::function<double(double)>& f, double x) { return f(f(x)); }

}  // namespace models
