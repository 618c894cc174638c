// The derivative of softmax cross-entropy.
#pragma once

#include <ebb/derivatives/tensor/closures.h>
#include <ebb/tensor/losses.h>

#include <tuple>
#include <utility>

namespace ebb::derivatives {

// d logits = (v / N) (p sum(labels) - labels);  d labels = -(v / N) log p
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::softmax_cross_entropy)]] auto softmax_cross_entropy_derivative(const Tensor<T>& logits,
                                                                                    const Tensor<T>& labels) {
  Tensor<T> log_p = ebb::detail::log_probabilities(logits, labels.shape());
  Tensor<T> loss = ebb::detail::cross_entropy(log_p, labels);
  auto pullback = [log_p = std::move(log_p), labels = labels](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("softmax_cross_entropy", v.shape(), {});
    const Tensor<T> share = v / static_cast<T>(labels.shape()[0]);
    return std::tuple{
        wanted[0] ? ebb::detail::chain_multiply(share, exp(log_p) * sum(labels, 1, keep_dims) - labels) : Tensor<T>(),
        wanted[1] ? ebb::detail::chain_multiply(-share, log_p) : Tensor<T>()};
  };
  // The loss is one number, so its tangent is the product of its gradient and those of the inputs.
  auto differential = [pullback](const Tensor<T>& d_logits, const Tensor<T>& d_labels, Wanted wanted) {
    const auto gradient = pullback(full<T>({}, 1), wanted);
    return sum_of_wanted(
        wanted, {}, [&] { return sum(ebb::detail::chain_multiply(d_logits, std::get<0>(gradient))); },
        [&] { return sum(ebb::detail::chain_multiply(d_labels, std::get<1>(gradient))); });
  };
  return with_derivatives(std::move(loss), std::move(differential), std::move(pullback));
}

}  // namespace ebb::derivatives
