#include <map>
#include <string>
#include <tuple>
#include <type_traits>

#include "case.h"

namespace ebb::testing {
namespace {

/// Makes a scalar, a tensor or a list of tensors from the values that start at `index`.
template <class Wanted>
Wanted take(const Values& values, std::size_t index) {
  if constexpr (std::is_floating_point_v<Wanted>) {
    return static_cast<Wanted>(values.at(index).item());
  } else if constexpr (std::is_arithmetic_v<typename Wanted::value_type>) {
    return cast<typename Wanted::value_type>(values.at(index));
  } else {
    Wanted pieces;
    for (; index < values.size(); ++index) pieces.push_back(take<typename Wanted::value_type>(values, index));
    return pieces;
  }
}

Values values_of(double scalar) { return {full({}, scalar)}; }

template <class T>
Values values_of(const Tensor<T>& tensor) {
  return {cast<double>(tensor)};
}

template <class T>
Values values_of(const Pieces<T>& pieces) {
  Values values;
  for (const Tensor<T>& piece : pieces) values.push_back(cast<double>(piece));
  return values;
}

template <class Part>
Values values_of(const std::tuple<Part, Part>& pair) {
  return {values_of(std::get<0>(pair)).at(0), values_of(std::get<1>(pair)).at(0)};
}

template <auto F, class... Inputs>
Outcome run_on(const Case& call, const Inputs&... inputs) {
  Outcome outcome;
  outcome.plain_outputs = values_of(F(inputs..., call.arguments));
  // A refusal has to come from the function itself, and not from its pullback's want of a cotangent.
  if (call.refused) return outcome;
  const auto [value, pullback] = value_with_pullback<F>(inputs..., call.arguments);
  using Value = std::remove_const_t<decltype(value)>;
  outcome.outputs = values_of(value);
  outcome.gradients = values_of(pullback(take<Value>(call.cotangents, 0)));
  outcome.gradients_again = values_of(pullback(take<Value>(call.cotangents, 0)));
  return outcome;
}

template <auto F, class Result, class X>
Outcome run_with_signature(const Case& call, Result (* /*f*/)(X, const Arguments&)) {
  return run_on<F>(call, take<std::decay_t<X>>(call.inputs, 0));
}

template <auto F, class Result, class X, class Y>
Outcome run_with_signature(const Case& call, Result (* /*f*/)(X, Y, const Arguments&)) {
  return run_on<F>(call, take<std::decay_t<X>>(call.inputs, 0), take<std::decay_t<Y>>(call.inputs, 1));
}

template <auto F>
Outcome run_function(const Case& call) {
  return run_with_signature<F>(call, F);
}

/// A cast to or from an integer has only a value.
template <class To, class From>
Outcome run_integer_cast(const Case& call) {
  const Values outputs = values_of(cast<To>(take<Tensor<From>>(call.inputs, 0)));
  return {outputs, outputs, {}, {}};
}

}  // namespace

template <class T>
Outcome run(const Case& call) {
  static const std::map<std::string, Outcome (*)(const Case&)> runners = {
      {"add", run_function<add_op<T>>},
      {"subtract", run_function<subtract_op<T>>},
      {"multiply", run_function<multiply_op<T>>},
      {"divide", run_function<divide_op<T>>},
      {"minimum", run_function<minimum_op<T>>},
      {"maximum", run_function<maximum_op<T>>},
      {"scalar_minimum", run_function<scalar_minimum_op<T>>},
      {"scalar_maximum", run_function<scalar_maximum_op<T>>},
      {"relu", run_function<relu_op<T>>},
      {"sum", run_function<sum_op<T>>},
      {"mean", run_function<mean_op<T>>},
      {"min", run_function<min_op<T>>},
      {"max", run_function<max_op<T>>},
      {"max_pool", run_function<max_pool_op<T>>},
      {"avg_pool", run_function<avg_pool_op<T>>},
      {"global_max_pool", run_function<global_max_pool_op<T>>},
      {"global_avg_pool", run_function<global_avg_pool_op<T>>},
      {"temporal_max_pool", run_function<temporal_max_pool_op<T>>},
      {"split", run_function<split_op<T>>},
      {"split_sizes", run_function<split_sizes_op<T>>},
      {"unstack", run_function<unstack_op<T>>},
      {"concat", run_function<concat_op<T>>},
      {"stack", run_function<stack_op<T>>},
      {"transpose", run_function<transpose_op<T>>},
      {"matmul", run_function<matmul_op<T>>},
      {"conv", run_function<conv_op<T>>},
      {"hinge_loss", run_function<hinge_loss_op<T>>},
      {"softmax_cross_entropy", run_function<softmax_cross_entropy_op<T>>},
      {"class_cross_entropy", run_function<class_cross_entropy_op<T>>},
      {"cast float64 to float32", run_function<to_float_op<double>>},
      {"cast float32 to float64", run_function<to_double_op<float>>},
      {"cast float64 to float64", run_function<to_double_op<double>>},
      {"cast float64 to int32", run_integer_cast<std::int32_t, T>},
      {"cast int32 to float32", run_integer_cast<float, std::int32_t>},
  };
  return runners.at(call.operation)(call);
}

template Outcome run<float>(const Case&);
template Outcome run<double>(const Case&);

}  // namespace ebb::testing
