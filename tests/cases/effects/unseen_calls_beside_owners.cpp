// Unseen code that is handed nothing active cannot reach what shared pointers, closures and unexposed statics own.
// at: 2 3
// value: 24
// gradient: 12 8
// other file
const char* version();
#ifdef OTHER_FILE
const char* version() { return "1.2"; }
#else
#include <functional>
#include <memory>
#include <sstream>
#include <vector>

static std::vector<double> weights;
static std::shared_ptr<double> kept;

double probe(const double* x) {
  weights.assign(x, x + 2);
  kept = std::make_shared<double>(x[0]);
  const auto shared = std::make_shared<std::vector<double>>(weights);
  const std::function<double(double)> scale = [shared](double t) { return (*shared)[1] * t; };
  std::ostringstream text;
  text << version() << ' ' << weights[0] << std::endl;
  return weights[0] * weights[1] + *kept * x[1] + 2 * scale((*shared)[0]);
}
#endif
