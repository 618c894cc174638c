// Code that Ebb cannot see may hold state, use what it has been lent, and call back, wherever it is declared.
#include <ebb/ebb.h>

#include <cstdio>
#include <cstring>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "system/solver.h"
#include "system/transform.h"
#include "system/view.h"

double keeps_a_value(double x) {
  set_stiffness(x);  // expected-error {{not differentiable}} expected-note {{'set_stiffness' is a library function}}
  return energy();   // expected-error {{not differentiable}} expected-note {{'energy' is a library function}}
}
double a = ebb::gradient<keeps_a_value>(1.0);  // expected-note 2 {{asked for here}}

static double in[1];
static double out[1];
static Plan* const plan = make_plan(in, out);

double uses_lent_statics(double x) {
  in[0] = x;
  execute(plan);  // expected-error {{not differentiable}} expected-note {{'execute' is a library function}}
  return out[0] + x;
}
double b = ebb::gradient<uses_lent_statics>(1.0);  // expected-note {{asked for here}}

double uses_lent_argument(const double* x, Plan* given, const double* result) {
  execute(given);  // expected-error {{not differentiable}} expected-note {{'execute' is a library function}}
  return result[0] + x[0];
}
double c(double* x, double* dx) { return ebb::reverse<uses_lent_argument>(ebb::active(x, dx, 1), plan, +out); }  // expected-note {{asked for here}}

double midpoint(double (*f)(double));                     // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}
double trapezium(const std::function<double(double)>& f);  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}
static double rate;
static double scale;
static double integrand(double t) { return rate * t; }

double calls_back(double x) {
  rate = x;
  return midpoint(integrand) + x;  // expected-error {{not differentiable}} expected-note {{defined in other files}}
}
double d = ebb::gradient<calls_back>(1.0);  // expected-note {{asked for here}}

const std::function<double(double)> scaled = [](double t) { return scale * t; };
double calls_a_closure_back(double x) {
  scale = x;
  return trapezium(scaled) + x;  // expected-error {{not differentiable}} expected-note {{defined in other files}}
}
double e = ebb::gradient<calls_a_closure_back>(1.0);  // expected-note {{asked for here}}

double packs_byte_by_byte(double x) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(&x);
  std::vector<unsigned char> buffer;
  for (int i = 0; i < 8; ++i) buffer.push_back(bytes[i]);  // expected-error {{not differentiable}} expected-note@*:* {{rebuilt from its bits}}
  double received;
  std::memcpy(&received, buffer.data(), 8);  // expected-error {{not differentiable}} expected-note {{rebuilt from its bits}}
  return received;
}
double f = ebb::gradient<packs_byte_by_byte>(1.0);  // expected-note 2 {{asked for here}}

double through_a_stream(double x) {
  std::stringstream stream;
  stream.write(reinterpret_cast<const char*>(&x), sizeof x);
  double y;
  stream.read(reinterpret_cast<char*>(&y), sizeof y);  // expected-error {{not differentiable}} expected-note {{'read' may give back the bytes}}
  return y * x;
}
double g = ebb::gradient<through_a_stream>(1.0);  // expected-note {{asked for here}}

double through_a_file(double x, std::FILE* file) {
  std::fwrite(&x, sizeof x, 1, file);
  std::rewind(file);
  double y = 0;
  return std::fread(&y, sizeof y, 1, file) == 1 ? y * x : x;  // expected-error {{not differentiable}} expected-note {{'fread' may give back the bytes}}
}
double h = ebb::gradient<through_a_file>(1.0, stdout);  // expected-note {{asked for here}}

double through_a_string(double x) {
  const std::string packed(reinterpret_cast<const char*>(&x), sizeof x);
  double y;
  std::memcpy(&y, packed.data(), sizeof y);  // expected-error {{not differentiable}} expected-note {{rebuilt from its bits}}
  return y * x;
}
double i = ebb::gradient<through_a_string>(1.0);  // expected-note {{asked for here}}

double through_a_const_view(double x) {
  double values[] = {x, x};
  clear(View{values});  // expected-error {{not differentiable}} expected-note {{'clear' is a library function}}
  return values[0];
}
double j = ebb::gradient<through_a_const_view>(1.0);  // expected-note {{asked for here}}
