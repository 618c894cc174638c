// Small programs over arguments as users build them: `Outputs<R> f(First a, const Model& b, R t)`, where `First` is the
// model or a reference to it.
#pragma once

#include <string>

#include "containers.h"

namespace fuzz {

template <class R>
using Outputs = std::array<R, 3>;

/// Of the outputs, where an operator needs a scalar.
inline constexpr Outputs<double> kOutputWeights{1, -0.5, 2};

/// Where the numbers of `a`, `b`, `t` and the global table are, in a point or a direction.
inline constexpr std::size_t kLargestModel = 54;
inline constexpr std::size_t kSlotOfB = kLargestModel, kSlotOfT = 2 * kLargestModel, kSlotOfTable = kSlotOfT + 1;
inline constexpr std::size_t kSlots = kSlotOfTable + kTableLength;

template <class R, class Model>
using Arguments = Record<Record<Model, Model>, R>;

/// A global that programs may read through.
template <class R>
inline const R* view = nullptr;

/// How else a program reaches its argument `a`.
enum class Alias : std::uint8_t {
  None,
  Argument,  ///< It is passed for `b` too. The point and the direction then have its numbers twice.
  Global,    ///< `view` points into it.
  Constant,  ///< For the oracle: as Global, but what is read through `view` has no derivative.
};

template <class R>
struct ModelCall {
  /// With the numbers of a point, a direction or a cotangent.
  template <class Model>
  Arguments<R, Model> build(const R* numbers, int spare) const {
    Arguments<R, Model> made{};
    Builder<R>{numbers, shape, spare}.build(made.first.first);
    Builder<R>{numbers + kSlotOfB, shape, spare}.build(made.first.second);
    made.second = numbers[kSlotOfT];
    return made;
  }

  template <class Model>
  Model& second(Record<Model, Model>& both) const {
    return alias == Alias::Argument ? both.first : both.second;
  }

  template <class Model>
  void aim_view(const Model& a) const {
    view<R> = alias == Alias::Global ? &at<R>(a, 1) : table;
    if constexpr (std::is_same_v<R, Dual>) {
      static Dual constant;
      if (alias == Alias::Constant) view<R> = &(constant = without_derivative(at<R>(a, 1)));
    }
  }

  const R* point;
  const R* direction;
  const R* cotangent;  ///< Of the final contents of `a`.
  R seed;
  R* table;
  int shape;
  int spare;
  int spare_of_shadows;
  Alias alias;
};

/// What an operator gives, and what that is to be compared with.
struct Answer {
  /// A column is a number of `a`, `b` or `t`, or of the table where that is a region.
  enum Form : std::uint8_t { Along, ByColumn, ByTwoColumns, Nothing };

  Form form;
  std::size_t order = 1;     ///< The derivatives that the form does not account for are along the direction.
  bool is_scalar = true;     ///< Of the weighted outputs, and not of each.
  bool is_in_place = false;  ///< The final contents of `a` are outputs too, and a scalar is weighted by the seed.
  bool has_region = false;
  bool copies_first = false;  ///< The operator differentiates with respect to a copy of `a`.
  std::vector<double> derivatives = {};
  std::vector<double> values = {};  ///< If the operator gives them.
  std::vector<double> finals = {};  ///< Of `a`.
  std::string complaint = {};       ///< Of ebb::check_gradient.
};

template <class R>
struct ModelBuild {
  static constexpr int kTrials = 13;

  /// The oracle gives the outputs, and then the final contents of `a`.
  std::conditional_t<std::is_same_v<R, Dual>, std::vector<Dual>, Answer> (*run)(const ModelCall<R>&);
  R* table;
};

template <auto F, class Model>
std::vector<Dual> plainly_on(const ModelCall<Dual>& call) {
  auto z = call.build<Model>(call.point, call.spare);
  call.aim_view(z.first.first);
  std::vector<Dual> found;
  append(found, F(z.first.first, call.second(z.first), z.second));
  append(found, z.first.first);
  return found;
}

/// The root of residual(), in closed form.
template <auto F, class R, class Model>
Outputs<R> root(const Model& a, const Model& b, R t) {
  using namespace math;
  const Outputs<R> p = F(a, b, t);
  const R second = log(R(2) + sin(p[0]));
  const R first = p[1] / (R(1) + second * second);
  return {first, second, p[2] / (R(2) + cos(first))};
}

/// Its Jacobian needs pivoting.
template <auto F, class R, class Model>
Outputs<R> residual(const Outputs<R>& x, const Model& a, const Model& b, R t) {
  const Outputs<R> p = F(a, b, t);
  return {std::exp(x[1]) - 2 - std::sin(p[0]), x[0] * (1 + x[1] * x[1]) - p[1], x[2] * (2 + std::cos(x[0])) - p[2]};
}

}  // namespace fuzz
