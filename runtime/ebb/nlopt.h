// Objectives and constraints for NLopt, from functions that compute only their values. These have the signatures of
// nlopt_func and nlopt_mfunc, which both its C and its C++ interface take, so its headers are not needed here.
//
// The function's first parameter is the point: a `const double*`, or a std::vector<double> or Eigen::VectorXd. It may
// have one more at the end, a reference to the object whose address is given to NLopt as the data.
#pragma once

#include <ebb/ebb.h>

#include <algorithm>
#include <type_traits>

namespace ebb {
namespace detail {

/// Calls `F` with the point as it wants it, the arguments that follow, and its data if it has any.
template <auto F, class... Others>
static ResultOf<F> call_for_nlopt(unsigned size, const double* x, [[maybe_unused]] void* data, Others... others) {
  static_assert(
      kArity<F> == sizeof...(Others) + 1 || kArity<F> == sizeof...(Others) + 2,
      "ebb: the function takes the point, the results if it is a vector of constraints, and perhaps its data");
  const auto call = [&](auto&& point) {
    if constexpr (kArity<F> == sizeof...(Others) + 2)
      return F(point, others..., *static_cast<std::remove_reference_t<ParameterOf<F, kArity<F> - 1>>*>(data));
    else
      return F(point, others...);
  };
  using Point = Bare<ParameterOf<F, 0>>;
  if constexpr (std::is_pointer_v<Point>) {
    return call(x);
  } else {
    Owning<Point, ParameterOf<F, 0>> point(size);
    std::copy_n(x, size, point.data());
    return call(point);
  }
}

}  // namespace detail

/// An objective, or one constraint: `double F(point [, data])`.
template <auto F>
static double nlopt_function(unsigned size, const double* x, double* gradient, void* data) {
  constexpr auto kCall = detail::call_for_nlopt<F>;
  if (gradient == nullptr) return kCall(size, x, data);
  std::fill_n(gradient, size, 0.0);
  return ebb::reverse<kCall>(size, ebb::active(x, gradient, size), data);
}

/// A vector of constraints: `void F(point, double* results [, data])`.
template <auto F>
static void nlopt_constraints(unsigned count, double* results, unsigned size, const double* x, double* gradients,
                              void* data) {
  constexpr auto kCall = detail::call_for_nlopt<F, double*>;
  if (gradients == nullptr) return kCall(size, x, data, results);
  ebb::jacobian<kCall>(ebb::into(ebb::buffer(gradients, std::size_t{count} * size)), size, ebb::wrt(x, size), data,
                       ebb::output(results, count));
}

}  // namespace ebb
