// Losses. Each gives a tensor of rank 0.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/reductions.h>
#include <ebb/tensor/selection.h>
#include <ebb/tensor/tensor.h>

#include <cstdint>

namespace ebb {
namespace detail {

/// The log of the softmax of each row. Checks that the logits are (N, C) and that the labels have the same shape.
template <class T>
Tensor<T> log_probabilities(const Tensor<T>& logits, const Shape& labels);

/// The mean over rows of `-sum(labels * log_p)`, to which a label of zero adds nothing.
template <class T>
Tensor<T> cross_entropy(const Tensor<T>& log_p, const Tensor<T>& labels);

template <class T>
[[no_derivative]] Tensor<T> one_hot(const Tensor<std::int32_t>& labels, const Shape& logits);

}  // namespace detail

/// The mean of `maximum(0, 1 - predicted * expected)`, so the slope on the margin is 0. The shapes are equal.
template <class T, IfFloating<T> = true>
Tensor<T> hinge_loss(const Tensor<T>& predicted, const Tensor<T>& expected) {
  detail::check_same_shape("hinge_loss", predicted.shape(), expected.shape());
  return mean(maximum(T{0}, T{1} - predicted * expected));
}

/// The mean over N, for logits and labels of shape (N, C). The labels need not sum to 1.
template <class T, IfFloating<T> = true>
Tensor<T> softmax_cross_entropy(const Tensor<T>& logits, const Tensor<T>& labels) {
  return detail::cross_entropy(detail::log_probabilities(logits, labels.shape()), labels);
}

/// For labels of shape (N), each in `[0, C)`.
template <class T, IfFloating<T> = true>
Tensor<T> softmax_cross_entropy(const Tensor<T>& logits, const Tensor<std::int32_t>& labels) {
  return softmax_cross_entropy(logits, detail::one_hot<T>(labels, logits.shape()));
}

}  // namespace ebb
