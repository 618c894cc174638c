#include <limits>

#include "comparison.h"
#include "numbers.h"
#include "trial.h"

namespace fuzz {
namespace {

constexpr std::size_t kOutputs = kOutputWeights.size();

struct Plan {
  Draw draw;
  int shape;
  int spare;
  int spare_of_shadows;
  Alias alias = Alias::None;
};

// Neighbours share a shape, so that a sparse matrix keeps its size while its pattern grows and shrinks.
constexpr Plan kPlans[ModelBuild<Dual>::kTrials] = {
    {Draw::Zeros, 2, 0, 0},
    {Draw::Special, 2, 1, 0},
    {Draw::Generic, 2, 2, 0},
    {Draw::Generic, 2, 0, 3},
    {Draw::Special, 1, 0, 0},
    {Draw::Special, 1, 5, 1},
    {Draw::Mixed, 1, 1, 1},
    {Draw::Generic, 0, 0, 0},
    {Draw::Mixed, 0, 3, 0},
    {Draw::Special, 0, 1, 0},
    {Draw::Special, 0, 0, 0, Alias::Argument},
    {Draw::Generic, 1, 1, 0, Alias::Argument},
    {Draw::Generic, 1, 0, 0, Alias::Global},
};

class Trial {
 public:
  Trial(int number, double epsilon, const ModelBuild<Dual>& oracle)
      : plan_(kPlans[number]), epsilon_(epsilon), oracle_(oracle) {
    Numbers numbers(number, plan_.draw);
    point_ = numbers.values(kSlots);
    direction_ = numbers.weights(kSlotOfTable);
    cotangent_ = numbers.weights(kLargestModel);
    seed_ = numbers.seed();
    direction_.resize(kSlots);
    cotangent_.resize(kSlots);
    if (plan_.alias == Alias::Argument)
      for (std::vector<double>* all : {&point_, &direction_})
        std::copy_n(all->begin(), kLargestModel, all->begin() + kSlotOfB);
    outputs_ = evaluate(direction_);
  }

  template <class R>
  Verdict judge(const ModelBuild<R>& subject) {
    const auto in_precision = [](const std::vector<double>& all) { return std::vector<R>(all.begin(), all.end()); };
    const Answer answer =
        run(subject, in_precision(point_), in_precision(direction_).data(), in_precision(cotangent_).data());
    // Finite differences see both sides of a tie.
    if (answer.form == Answer::Nothing && (plan_.draw != Draw::Generic || evaluation_has_stopped_derivative()))
      return {};
    if (!answer.complaint.empty()) return {Outcome::Mismatch, answer.complaint};
    if (answer.copies_first && plan_.alias == Alias::Global) {
      plan_.alias = Alias::Constant;
      outputs_ = evaluate(direction_);
    }

    Comparison comparison(epsilon_, [](std::size_t index) { return std::to_string(index); });
    const auto compare = [&](const char* name, const std::vector<double>& actual,
                             const std::vector<Expected>& expected) {
      const auto count = static_cast<double>(expected.size());
      comparison.compare("the count of numbers, from ", 0, static_cast<double>(actual.size()), {count, 0});
      for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i)
        comparison.compare(name, i, actual[i], expected[i]);
    };
    if (!answer.values.empty()) compare("value ", answer.values, expected_values(answer));
    compare("the final element ", answer.finals, values_of(kOutputs, outputs_.size()));
    if (answer.form != Answer::Nothing) compare("derivative ", folded(answer), expected_derivatives(answer));
    return comparison.verdict();
  }

 private:
  template <class R>
  auto run(const ModelBuild<R>& build, const std::vector<R>& point, const R* direction, const R* cotangent) const
      -> decltype(build.run({})) {
    std::copy_n(&point[kSlotOfTable], kTableLength, build.table);
    return build.run({point.data(), direction, cotangent, R(seed_), build.table, plan_.shape, plan_.spare,
                      plan_.spare_of_shadows, plan_.alias});
  }

  std::vector<Dual> evaluate(const std::vector<double>& direction) const {
    begin_evaluation(epsilon_);
    std::vector<Dual> point(kSlots);
    for (std::size_t slot = 0; slot < kSlots; ++slot) point[slot] = input(point_[slot], slot, direction[slot]);
    return run<Dual>(oracle_, point, nullptr, nullptr);
  }

  std::vector<Expected> values_of(std::size_t first, std::size_t end) const {
    std::vector<Expected> values;
    for (std::size_t i = first; i < end; ++i) values.push_back(value_of(outputs_[i]));
    return values;
  }

  std::vector<Expected> expected_values(const Answer& answer) const {
    if (!answer.is_scalar) return values_of(0, kOutputs);
    Dual sum(0);
    for (std::size_t i = 0; i < kOutputs; ++i) sum += Dual(kOutputWeights[i]) * outputs_[i];
    return {value_of(sum)};
  }

  /// The input of each column. An alias has a column of its own, which is added to that of the original.
  std::vector<std::size_t> columns(const Answer& answer) const {
    std::vector<std::size_t> slots;
    for (const std::size_t first : {std::size_t{0}, plan_.alias == Alias::Argument ? 0 : kSlotOfB})
      for (std::size_t i = kOutputs; i < outputs_.size(); ++i) slots.push_back(first + i - kOutputs);
    for (std::size_t slot = kSlotOfT; slot < (answer.has_region ? kSlots : kSlotOfTable); ++slot) slots.push_back(slot);
    return slots;
  }

  /// With kSlots numbers in place of each set of columns.
  std::vector<double> folded(const Answer& answer) const {
    if (answer.form == Answer::Along) return answer.derivatives;
    const std::vector<std::size_t> slots = columns(answer);
    const std::size_t rows = (answer.derivatives.size() + slots.size() - 1) / slots.size();
    const bool is_square = answer.form == Answer::ByTwoColumns && rows == slots.size();
    std::vector<double> sums((is_square ? kSlots : rows) * kSlots);
    for (std::size_t i = 0; i < answer.derivatives.size(); ++i) {
      const std::size_t row = i / slots.size();
      sums[(is_square ? slots[row] : row) * kSlots + slots[i % slots.size()]] += answer.derivatives[i];
    }
    return sums;
  }

  std::vector<Gradient> gradients(const Answer& answer, const std::vector<Dual>& outputs) const {
    std::vector<Gradient> rows;
    for (std::size_t i = 0; i < (answer.is_in_place ? outputs.size() : kOutputs); ++i) {
      if (i == 0 || !answer.is_scalar) rows.emplace_back(kSlots, answer.order);
      const double weight =
          i < kOutputs ? (answer.is_in_place ? seed_ : 1) * kOutputWeights[i] : cotangent_[i - kOutputs];
      rows.back().add(answer.is_scalar ? weight : 1, outputs[i]);
    }
    return rows;
  }

  // A Hessian takes an evaluation for each row, which ends the life of the tangents in outputs_.
  std::vector<Expected> expected_derivatives(const Answer& answer) const {
    std::vector<Gradient> rows;
    if (answer.form == Answer::ByTwoColumns) {
      rows.assign(kSlots, Gradient(kSlots, answer.order));
      for (const std::size_t slot : columns(answer)) {
        std::vector<double> unit(kSlots);
        unit[slot] = 1;
        rows[slot] = gradients(answer, evaluate(unit)).front();
      }
    } else {
      rows = gradients(answer, outputs_);
    }
    std::vector<Expected> all;
    for (const Gradient& row : rows) {
      if (answer.form == Answer::Along)
        all.push_back(row.along(direction_));
      else
        for (std::size_t slot = 0; slot < kSlots; ++slot)
          all.push_back(slot < kSlotOfTable || answer.has_region ? row[slot] : Expected{0, 0});
    }
    return all;
  }

  Plan plan_;
  double epsilon_;
  const ModelBuild<Dual>& oracle_;
  std::vector<double> point_;
  std::vector<double> direction_;
  std::vector<double> cotangent_;
  double seed_ = 0;
  std::vector<Dual> outputs_;
};

}  // namespace

template <class R>
Verdict run_trial(int trial, const ModelBuild<R>& subject, const ModelBuild<Dual>& oracle) {
  Trial drawn(trial, std::numeric_limits<R>::epsilon(), oracle);
  if (evaluation_is_in_doubt()) return {};
  const Plan& plan = kPlans[trial];
  Verdict verdict = unless_thrown(plan.alias != Alias::None, [&] { return drawn.judge(subject); });
  constexpr const char* kAliases[] = {")", ", a is b)", ", view is in a)"};
  verdict.detail += " (trial " + std::to_string(trial) + ", " + describe(plan.draw) +
                    (plan.spare > 0 ? ", spare capacity" : "") + kAliases[static_cast<int>(plan.alias)];
  return verdict;
}

template Verdict run_trial(int, const ModelBuild<float>&, const ModelBuild<Dual>&);
template Verdict run_trial(int, const ModelBuild<double>&, const ModelBuild<Dual>&);

}  // namespace fuzz
