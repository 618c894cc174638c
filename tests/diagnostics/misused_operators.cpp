// A call that cannot be right gets one error, which says what to write.
// flags: -Xclang -verify-ignore-unexpected=note
#include <ebb/ebb.h>

struct Model {
  double weight;
};

double of_pair(double x, double y) { return x * y; }
double of_pointer(const double* x) { return *x; }
double of_model(const Model& model) { return model.weight; }
int rounds(double x) { return static_cast<int>(x); }
Model makes(double x) { return {x}; }

void asks(double* x, double* dx) {
  ebb::gradient<of_pair>(1.0);                              // expected-error@*:* {{pass an argument for each parameter}}
  ebb::gradient<of_model>(Model{1});                        // expected-error@*:* {{wrap an object of your own class in ebb::wrt}}
  ebb::gradient<of_pointer>(ebb::wrt(x));                   // expected-error@*:* {{use ebb::reverse with ebb::active}}
  ebb::gradient<makes>(1.0);                                // expected-error@*:* {{use ebb::value_with_pullback}}
  ebb::active(x, dx);                                       // expected-error@*:* {{a pointer also takes its element count}}
  ebb::reverse<rounds>(ebb::seed(2.0), ebb::active(*x, *dx));  // expected-error@*:* {{only a floating-point result can be seeded}}
}
