// A derivative by value is a deep copy, so its type must own its values.
#include <ebb/ebb.h>

#include <memory>

struct View {
  const double* data;  // expected-note 2 {{'const double *' shares its storage; use 'ebb::reverse' with 'ebb::active'}}
};

struct Tied {
  std::shared_ptr<double> weight;  // expected-note {{shares its storage}}
};

struct Frozen {
  double weight;
  [[no_derivative]] const double* data;
};

double of_view(const View& view) { return *view.data; }
double of_tied(const Tied& tied) { return *tied.weight; }
double of_frozen(const Frozen& frozen) { return frozen.weight * *frozen.data; }
View to_view(const std::vector<double>& x) { return {x.data()}; }

void asks(const View& view, const Tied& tied, const Frozen& frozen, const std::vector<double>& x) {
  ebb::gradient<of_view>(ebb::wrt(view));  // expected-error {{'View' has no derivative by value, because it does not own all of its floating-point values}}
  ebb::gradient<of_tied>(ebb::wrt(tied));  // expected-error {{'Tied' has no derivative by value}}
  ebb::value_with_pullback<to_view>(x);    // expected-error {{'View' has no derivative by value}}
  ebb::gradient<of_frozen>(ebb::wrt(frozen));
}
