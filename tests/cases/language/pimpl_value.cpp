// A value class hides its state behind a pointer, beside a string, and is copied, moved and swapped.
// at: 0.7 -0.4 1.3
// value: 0.71038239999999986
// gradient: 2.217579 0.30576 1.082165
#include <memory>
#include <string>
#include <utility>

class Filter {
 public:
  Filter(std::string name, double gain);
  Filter(const Filter& other);
  Filter(Filter&&) noexcept = default;
  Filter& operator=(Filter other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Filter();
  double step(double input);

 private:
  struct State;
  std::unique_ptr<State> state_;
};
struct Filter::State {
  std::string name;
  double gain, last;
};
Filter::Filter(std::string name, double gain) : state_(new State{std::move(name), gain, 0}) {}
Filter::Filter(const Filter& other) : state_(std::make_unique<State>(*other.state_)) {}
Filter::~Filter() = default;
double Filter::step(double input) { return state_->last += state_->gain * (input - state_->last); }

double probe(const double* x) {
  Filter first("a name that is too long to be stored inline", x[0]), second("short", x[1]);
  first.step(x[2]);
  second = first;
  first.step(x[1]);
  return first.step(x[0]) * second.step(x[2] * x[2]);
}
