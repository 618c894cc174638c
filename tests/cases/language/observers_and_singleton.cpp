// Active objects register with a singleton that is built on first use. Their errors hold a shared message.
// at: 2 3
// value: 18
// gradient: 15 6
#include <memory>
#include <set>
#include <string>

struct Error : std::exception {
  explicit Error(const char* text) : message(std::make_shared<std::string>(text)) {}
  const char* what() const noexcept override { return message->c_str(); }
  std::shared_ptr<std::string> message;
};

struct Observer {
  virtual ~Observer() = default;
  virtual void update() = 0;
};

struct Subject {
  virtual ~Subject() = default;
  std::set<Observer*> observers;
};

struct Settings {
  std::shared_ptr<Subject> today = std::make_shared<Subject>();
};

Settings& settings() {
  static Settings only;
  return only;
}

struct Growing : virtual Observer {
  Growing() { settings().today->observers.insert(this); }
  ~Growing() override { settings().today->observers.erase(this); }
};

struct Account : Growing {
  Account(double start, double growth) : value(start), factor(growth) {}
  void update() override {
    if (value > 10) throw Error("too large");
    value *= factor;
  }
  double value, factor;
};

// a a b + b a, after one update of each.
double probe(const double* x) {
  const auto first = std::make_shared<Account>(x[0], x[0] * x[1]);
  const auto second = std::make_shared<Account>(x[1], x[0]);
  for (Observer* observer : settings().today->observers) observer->update();
  try {
    first->update();
  } catch (const Error&) {
    return first->value + second->value;
  }
  return 0;
}
