// While a base with virtual bases is built or destroyed, the object is of that class, though laid out as the complete one.
// at: 2 3
// value: 116
// gradient: 54 31
#include <set>
#include <typeinfo>

struct Observer;
struct Subject {
  double poll() const;
  std::set<const Observer*> observers;
  double total = 0;
};

struct Observer {
  virtual ~Observer() = default;
  virtual double level() const { return 0; }
  void watch(Subject& subject) const { subject.observers.insert(this); }
};

double Subject::poll() const {
  double sum = 0;
  for (const Observer* observer : observers) sum += observer->level();
  return sum;
}

struct Scale {
  virtual ~Scale() = default;
  virtual double scale() const { return 0; }
  double factor = 1;
};

struct Named {
  virtual ~Named() = default;
  virtual double weight() const { return 0; }
};

struct Tagged {
  virtual ~Tagged() = default;
  virtual double tag() const { return 0; }
};

double ask(const Scale& scale, const Tagged& tagged) { return scale.scale() + tagged.tag(); }

struct Curve : Named, Tagged, virtual Observer, virtual Scale {
  Curve(Subject& given, double r) : subject(given), rate(r) {
    factor = r;
    watch(subject);
    const bool is_curve = typeid(*static_cast<Observer*>(this)) == typeid(Curve);
    subject.total += subject.poll() + ask(*this, *this) + (is_curve ? 0 : 1000);  // a + a a + 2 a
  }
  Curve(const Curve&) = delete;
  Curve& operator=(const Curve&) = delete;
  ~Curve() override {
    subject.total += 10 * subject.poll();
    subject.observers.erase(this);
  }
  double level() const override { return rate; }
  double scale() const override { return factor * rate; }
  double tag() const override { return 2 * rate; }

  Subject& subject;
  double rate;
};

struct Lazy : virtual Observer {
  double cache[3] = {};
};

struct Spread final : Lazy, Curve {
  Spread(Subject& given, double r, double s) : Curve(given, r), spread(s) {}
  double level() const override { return rate * spread; }
  double scale() const override { return spread; }
  double tag() const override { return spread * spread; }
  double spread;
};

// 13 a + a a + 12 a b + b + b b + a
double probe(const double* x) {
  Subject subject;
  {
    const Spread curve(subject, x[0], x[1]);
    subject.total += 12 * subject.poll() + ask(curve, curve) + curve.factor;
  }
  return subject.total;
}
