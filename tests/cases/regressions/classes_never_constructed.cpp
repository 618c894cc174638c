// Generated code links where the program constructs no object of a class, or is linked without the class's own file.
// at: 3
// value: 30
// gradient: 13
#include <vector>

struct Subject {
  virtual ~Subject() = default;
  std::vector<double> history;
};
struct Quote : virtual Subject {
  ~Quote() override = default;
  virtual double value() const = 0;
};
struct Live : Quote {
  double value() const override { return history.back(); }
};

int farewells = 0;

struct Rate {
  virtual ~Rate() { leave(); }
  void leave() const { farewells += weight(); }
  virtual int weight() const { return 1; }
  virtual double at(double x) const = 0;
};
struct Unused : Rate {
  ~Unused() override { leave(); }
  double at(double x) const override { return x; }
};
template <class T>
struct Scaled : Rate {
  ~Scaled() override { leave(); }
  double at(double x) const override { return factor * x; }
  T factor;
};
struct Doubled : Scaled<double> {};
struct Unlinked : Rate {
  ~Unlinked() override { leave(); }
  int weight() const override;
  double at(double x) const override { return 5 * x; }
};

// Only generated code makes these, with constructors that are inherited, or that see their own class's table.
struct Seeded : Rate {
  int weight() const override { return 2; }

 protected:
  explicit Seeded(double x) : seed(x * Seeded::weight()) { leave(); }
  double seed;
};
struct Linear : Seeded {
  explicit Linear(double x) : Seeded(x) {}
  int weight() const override { return 100; }
  double at(double x) const override { return seed + x; }
};
struct Inherited : Linear {
  using Linear::Linear;
};

Quote* stale = nullptr;
Rate* rate = nullptr;

inline double discounted(double x) {
  farewells = 0;
  double sum = 0;
  {
    const Inherited made(x);
    sum = static_cast<const Rate&>(made).at(x);
  }
  return sum + farewells * x;
}

double probe(const double* x) {
  double sum = x[0] * x[0] + x[0];
  if (stale != nullptr) {
    stale->history.push_back(x[0]);
    sum += stale->value();
    delete stale;
  }
  if (rate != nullptr) {
    sum += rate->at(x[0]);
    delete rate;
  }
  return sum + discounted(x[0]);
}
