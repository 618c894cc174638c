// What the language allows but no derivative can follow is an error where it is active, and says what to do.
#include <ebb/ebb.h>

#include <atomic>
#include <csetjmp>
#include <mutex>
#include <thread>

double assembly(double x) {
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{cannot differentiate inline assembly}}
  asm volatile("" : "+m"(x));
  return x;
}

double atomic(double x) {
  std::atomic<double> shared{0};
  // expected-note@* 1+ {{cannot differentiate an atomic operation on a floating-point value}}
  shared.store(x);       // expected-error {{expression is not differentiable}}
  return shared.load();  // expected-error {{expression is not differentiable}}
}

double threaded(double x) {
  double square = 0;
  // expected-note@+1 {{cannot differentiate what another thread computes}}
  std::thread worker([&] { square = x * x; });  // expected-error {{expression is not differentiable}}
  worker.join();
  return square;
}

double once(double x) {
  std::once_flag flag;
  double square = 0;
  // expected-note@+1 {{cannot differentiate what 'call_once' runs}}
  std::call_once(flag, [&] { square = x * x; });  // expected-error {{expression is not differentiable}}
  return square;
}

using Pair = double __attribute__((vector_size(16)));
double simd(double x) {
  // expected-note@+1 {{values of type 'const Pair' are not supported}}
  const Pair both = {x, x};  // expected-error {{expression is not differentiable}}
  return (both * both)[0];
}

struct Escape {
  double value;
};
double carried(double x) {
  // expected-note@+2 {{a value that an exception carries to its handler has no derivative}}
  try {
    throw Escape{x * x};  // expected-error {{expression is not differentiable}}
  } catch (const Escape& escape) {
    return escape.value;
  }
}

double first_argument(double x) {
  // expected-note@+1 {{static variable 'first' is initialised from its arguments or locals}}
  static const double first = x;  // expected-error {{expression is not differentiable}}
  return first * x;
}

double g_rate;
double first_global(double x) {
  g_rate = x;
  // expected-note@+1 1+ {{cannot differentiate the initialiser of the static variable 'first'}}
  static const double first = 2 * g_rate;  // expected-error 1+ {{expression is not differentiable}}
  return first * x;
}

double jumps(double x) {
  std::jmp_buf start;
  // expected-note@+1 {{cannot differentiate a function that calls 'setjmp'}}
  if (setjmp(start) != 0) return x;  // expected-error {{expression is not differentiable}}
  std::longjmp(start, 1);
}

struct Interface {
  virtual double at(double x) const = 0;
};
double unknown_override(const Interface& f, double x) {
  // expected-note@+1 {{cannot differentiate a virtual call to an override that this file does not know}}
  return f.at(x);  // expected-error {{expression is not differentiable}}
}

double unknown_function(double (*f)(double, short), double x) {
  // expected-note@+1 {{cannot differentiate a call through a pointer to a function that this file does not know}}
  return f(x, 1);  // expected-error {{expression is not differentiable}}
}

// expected-note@* 11+ {{is asked for here}}
void asks(const Interface& object, double (*function)(double, short)) {
  ebb::gradient<assembly>(1.0);
  ebb::gradient<atomic>(1.0);
  ebb::gradient<threaded>(1.0);
  ebb::gradient<once>(1.0);
  ebb::gradient<simd>(1.0);
  ebb::gradient<carried>(1.0);
  ebb::gradient<first_argument>(1.0);
  ebb::gradient<first_global>(1.0);
  ebb::gradient<jumps>(1.0);
  ebb::gradient<unknown_override>(object, 1.0);
  ebb::gradient<unknown_function>(function, 1.0);
}
