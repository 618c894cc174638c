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

struct Massive {
  virtual ~Massive() = default;
  virtual double weight() const { return mass; }
  double mass = 1;
};

/// Its file does not know the classes that derive from it.
class Body : public virtual Massive {
 public:
  explicit Body(double density);
  ~Body() override;
  double weight() const override;

 private:
  double volume_;
};

/// Its constructor is in another file than its static.
class Settings {
 public:
  static Settings& instance() {
    static Settings only;
    return only;
  }
  double gravity;

 private:
  Settings();
};

// No source of the program has these two.
struct Unbuilt : Law {
  ~Unbuilt() override;
  double missing(double stretch) const;
};
struct Unused : Unbuilt {
  double force(double stretch) const override { return missing(stretch); }
};

double twice(const std::function<double(double)>& f, double x);

}  // namespace models

// Ebb takes this namespace for a library's, and Boost leaves some of its functions to the program.
namespace boost {
double left_to_the_program(double x);
}
