#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace models {

class Law {
 public:
  virtual ~Law() = default;
  virtual double force(double stretch) const = 0;
};

// The classes behind these two have one name, each in its own file.
std::unique_ptr<Law> make_spring(double stiffness);
std::unique_ptr<Law> make_damper(double rate);

class Chain {
 public:
  Chain();
  ~Chain();
  void add(std::unique_ptr<Law> law);
  /// Throws std::domain_error if the stretch is negative.
  double force(double stretch) const;
  double work(double stretch) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

double twice(const std::function<double(double)>& f, double x);

}  // namespace models
