#!/usr/bin/env bash
# A marked override is reached through its base from another file. A target that the caller cannot know throws.
# So does a handler that would take over from a sweep of the other file.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >shapes.h <<'END'
#include <ebb/ebb.h>

#include <memory>

class Curve {
 public:
  virtual ~Curve();
  double operator()(double x) const { return at(x); }

 protected:
  Curve();

 private:
  virtual double at(double x) const = 0;
};

class Parabola : public Curve {
 public:
  explicit Parabola(double factor) : factor_(factor) {}

 private:
  [[differentiable]] double at(double x) const override;
  double factor_;
};

[[differentiable]] double cube(double x);
std::unique_ptr<Curve> make_hidden_curve();
double (*hidden_function())(double);
END

cat >shapes.cpp <<'END'
#include "shapes.h"

Curve::Curve() = default;
Curve::~Curve() = default;
double Parabola::at(double x) const { return factor_ * x * x; }
double cube(double x) { return x >= 0 ? x * x * x : throw 1; }

namespace {
struct Hidden : Curve {
  double at(double x) const override { return 7 * x; }
};
double hidden(double x) { return 7 * x; }
}  // namespace

std::unique_ptr<Curve> make_hidden_curve() { return std::make_unique<Hidden>(); }
double (*hidden_function())(double) { return hidden; }
END

cat >main.cpp <<'END'
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "shapes.h"

double through_base(const Curve& curve, double x) { return curve(x) * x; }
double through_pointer(double (*f)(double), double x) { return f(x) * x; }

double recovers(double x) {
  try {
    const double result = cube(x);
    if (result > 1) throw 2;
    return result;
  } catch (int) {
    return 4 * x;
  }
}

template <class Attempt>
void print(Attempt attempt) {
  try {
    std::printf("%g,", attempt());
  } catch (const std::logic_error& error) {
    const auto says = [&](const char* words) { return std::strstr(error.what(), words) != nullptr; };
    const bool names_call = says("shapes.h:8: 'at' is called on an object of class '(anonymous namespace)::Hidden'") ||
                            says("main.cpp:8: cannot differentiate a call through a pointer");
    std::printf("%s,", names_call ? "unknown" : says("catch it in that") ? "handler" : error.what());
  }
}

int main() {
  print([] { return ebb::gradient<through_base>(Parabola(3), 2.0); });
  print([] { return ebb::gradient<through_pointer>(cube, 2.0); });
  print([] { return ebb::gradient<through_base>(*make_hidden_curve(), 2.0); });
  print([] { return ebb::gradient<through_pointer>(hidden_function(), 2.0); });
  print([] { return ebb::gradient<recovers>(2.0); });
  print([] { return ebb::gradient<recovers>(-2.0); });
}
END

for name in shapes main; do compile_both_ways "$name" -O1; done
expect_output 36,32,unknown,unknown,4,handler, ebb++ main.plugin.o shapes.cli.o
expect_output 36,32,unknown,unknown,4,handler, g++ main.cli.o shapes.plugin.o
