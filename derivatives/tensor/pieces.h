// The derivatives of cutting and joining: each is the other's transpose.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/pieces.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace ebb::derivatives {

template <class T>
auto cut_with_derivatives(const char* operation, const Tensor<T>& whole, ebb::detail::Partition partition) {
  std::vector<Tensor<T>> pieces = ebb::detail::cut(whole, partition);
  auto differential = [partition](const Tensor<T>& d_whole) { return ebb::detail::cut(d_whole, partition); };
  auto pullback = [operation, partition = std::move(partition)](const std::vector<Tensor<T>>& v) {
    ebb::detail::check_cotangents(operation, v, partition);
    return ebb::detail::join(v, partition);
  };
  return with_derivatives(std::move(pieces), std::move(differential), std::move(pullback));
}

template <class T>
auto join_with_derivatives(const char* operation, const std::vector<Tensor<T>>& pieces,
                           ebb::detail::Partition partition) {
  Tensor<T> whole = ebb::detail::join(pieces, partition);
  auto differential = [partition](const std::vector<Tensor<T>>& d_pieces, Wanted /*wanted*/) {
    return ebb::detail::join(d_pieces, partition);
  };
  return with_derivatives(std::move(whole), std::move(differential),
                          [operation, partition = std::move(partition)](const Tensor<T>& v) {
                            ebb::detail::check_cotangent(operation, v.shape(), partition.whole);
                            return ebb::detail::cut(v, partition);
                          });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::split_sizes)]] auto split_sizes_derivative(const Tensor<T>& x,
                                                                const std::vector<std::int64_t>& sizes,
                                                                std::int64_t axis) {
  return cut_with_derivatives("split", x, ebb::detail::plan_split(x.shape(), sizes, axis));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::unstack)]] auto unstack_derivative(const Tensor<T>& x, std::int64_t axis) {
  return cut_with_derivatives("unstack", x, ebb::detail::plan_unstack(x.shape(), axis));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::concat)]] auto concat_derivative(const std::vector<Tensor<T>>& pieces, std::int64_t axis) {
  return join_with_derivatives("concat", pieces, ebb::detail::plan_concat(pieces, axis));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::stack)]] auto stack_derivative(const std::vector<Tensor<T>>& pieces, std::int64_t axis) {
  return join_with_derivatives("stack", pieces, ebb::detail::plan_stack(pieces, axis));
}

}  // namespace ebb::derivatives
