// A function marked [[differentiable]] is checked whether or not anything asks for its derivative.
#include <ebb/ebb.h>

double elsewhere(double x);  // expected-note 5 {{mark the declaration}} expected-note 5 {{WHOLE_PROGRAM}}
float elsewhere(float x) { return x; }

[[differentiable]] double unasked(double x) {  // expected-note {{'unasked' is marked '[[differentiable]]'}}
  return elsewhere(x);                         // expected-error {{expression is not differentiable}} expected-note {{other files}}
}

struct Model {
  [[ebb::differentiable]] double loss() const;
  double weight;
};

double Model::loss() const {  // expected-note {{'Model::loss' is marked}}
  return elsewhere(weight);   // expected-error {{expression is not differentiable}} expected-note {{other files}}
}

template <class T>
[[differentiable]] T generic(T x) {  // expected-note {{'generic<double>' is marked}}
  return elsewhere(x);               // expected-error {{expression is not differentiable}} expected-note {{other files}}
}

template <class T>
[[differentiable]] T never_instantiated(T x) {
  return elsewhere(x);
}

template <class T>
struct Outer {
  struct Inner {
    [[differentiable]] T apply(T x) const {  // expected-note {{'Outer<double>::Inner::apply' is marked}}
      return elsewhere(x);                   // expected-error {{expression is not differentiable}} expected-note {{other files}}
    }
  };
};

template <class T>
struct Outer<T*> {
  [[differentiable]] static T first(const T* x) {  // expected-note {{'Outer<double *>::first' is marked}}
    return elsewhere(*x);                          // expected-error {{expression is not differentiable}} expected-note {{other files}}
  }
};

double instantiates(double x) {
  return generic(1.0F) + generic(x) + Outer<float>::Inner().apply(1) + Outer<double>::Inner().apply(x) +
         Outer<double*>::first(&x);
}

[[differentiable]] int no_result(double x);  // expected-error {{'no_result' is marked '[[differentiable]]', but it takes no floating-point value or gives none}}
[[differentiable]] double no_input(int n) { return n; }  // expected-error {{takes no floating-point value}}
[[differentiable]] double all_frozen([[no_derivative]] double x) { return x; }  // expected-error {{takes no floating-point value}}
