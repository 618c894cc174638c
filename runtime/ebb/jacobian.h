// Dense Jacobians and Hessians, returned or written into the caller's buffers.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/jacobians/linear_map.h>

namespace ebb {
namespace detail {

/// Some columns of a matrix, and the row-major block that they go to.
template <class T>
struct ColumnBlock {
  T* values;  ///< Null if they are not wanted.
  std::size_t first;
  std::size_t count;
};

/// Among the values of a wide product.
template <class T>
EBB_INLINE bool has_nan([[maybe_unused]] const T* values, [[maybe_unused]] std::size_t count) {
  if constexpr (sizeof(T) <= sizeof(double)) {
    using Vector = typename VectorOf<T, kDirections>::Type;
    decltype(Vector() != Vector()) found = {};
    for (std::size_t j = 0; j < count; ++j) {
      Vector next;
      std::memcpy(&next, values + j * kDirections, sizeof next);
      found |= next != next;  // NOLINT(misc-redundant-expression)
    }
    return (found[0] | found[1] | found[2] | found[3]) != 0;
  }
  return true;
}

/// Gives false if an unguarded product has failed.
template <bool IsUnguarded, class Map, class T, std::size_t N>
EBB_INLINE bool fill_by_rows(Map& map, const std::array<ColumnBlock<T>, N>& blocks) {
  std::size_t width = Map::reverse_width();
  if constexpr (IsUnguarded) width = Map::unguarded_width();
  for (std::size_t row = 0; row < map.rows(); row += width) {
    const std::size_t count = std::min(width, map.rows() - row);
    std::fill_n(map.row_shadows(), map.rows() * width, T{0});
    for (std::size_t k = 0; k < count; ++k) map.row_shadows()[(row + k) * width + k] = 1;
    if constexpr (IsUnguarded)
      map.pull_unguarded();
    else
      map.pull();
    if (IsUnguarded && width > 1 && has_nan(map.column_shadows(), map.columns())) return false;
    for (const ColumnBlock<T>& block : blocks) {
      const T* found = map.column_shadows() + block.first * width;
      for (std::size_t k = 0; block.values != nullptr && k < count; ++k)
        for (std::size_t j = 0; j < block.count; ++j) block.values[(row + k) * block.count + j] = found[j * width + k];
    }
  }
  return true;
}

template <class Map, class T, std::size_t N>
void fill_by_columns(Map& map, const std::array<ColumnBlock<T>, N>& blocks) {
  struct Lane {
    T* first;
    std::size_t stride;
  };
  const std::size_t width = Map::forward_width();
  std::array<Lane, kDirections> lanes = {};
  std::size_t used = 0;
  const auto push = [&] {
    map.push();
    for (std::size_t i = 0; i < map.rows(); ++i)
      for (std::size_t k = 0; k < used; ++k) lanes[k].first[i * lanes[k].stride] = map.row_shadows()[i * width + k];
    used = 0;
  };
  for (const ColumnBlock<T>& block : blocks) {
    for (std::size_t j = 0; block.values != nullptr && j < block.count; ++j) {
      if (used == 0) std::fill_n(map.column_shadows(), map.columns() * width, T{0});
      map.column_shadows()[(block.first + j) * width + used] = 1;
      lanes[used++] = {block.values + j, block.count};
      if (used == width) push();
    }
  }
  if (used > 0) push();
}

/// The mode that needs fewer passes, where three forward passes cost about as much as two in reverse.
template <class Map, class T, std::size_t N>
EBB_INLINE bool goes_by_columns(const Map& map, const std::array<ColumnBlock<T>, N>& blocks) {
  std::size_t wanted = 0;
  for (const ColumnBlock<T>& block : blocks) wanted += block.values != nullptr ? block.count : 0;
  if (wanted == 0) return true;
  const auto passes = [](std::size_t count, std::size_t width) { return (count + width - 1) / width; };
  return Map::forward_width() > 0 && (Map::reverse_width() == 0 || 2 * passes(wanted, Map::forward_width()) <=
                                                                       3 * passes(map.rows(), Map::reverse_width()));
}

template <class Map, class T, std::size_t N>
void fill_blocks(Map& map, const std::array<ColumnBlock<T>, N>& blocks) {
  if (goes_by_columns(map, blocks))
    fill_by_columns(map, blocks);
  else
    fill_by_rows<false>(map, blocks);
}

template <class T, std::size_t N>
EBB_INLINE std::array<Addresses, N> addresses_of(const std::array<Target<T>, N>& targets) {
  std::array<Addresses, N> all;
  for (std::size_t i = 0; i < N; ++i) all[i] = Addresses::of(targets[i].values, targets[i].count);
  return all;
}

template <class Map, class T, std::size_t N>
EBB_INLINE std::array<ColumnBlock<T>, N> blocks_for(const Map& map, const std::array<Target<T>, N>& targets) {
  static_assert(N == 1 || N == Map::kInputs, "ebb: give ebb::into one target for all the inputs, or one for each");
  std::array<ColumnBlock<T>, N> blocks = {};
  for (std::size_t i = 0; i < N; ++i) {
    const Target<T>& target = targets[i];
    const Share share = N == 1 ? Share{0, map.columns()} : map.inputs()[i];
    blocks[i] = {target.values, share.first_column, share.columns};
    if (!target.is_wanted) continue;
    if (target.count != map.rows() * share.columns) refuse_size();
    const Addresses range = Addresses::of(target.values, target.count);
    bool overlaps = map.overlaps(range);
    for (std::size_t j = 0; j < i; ++j)
      overlaps |= targets[j].is_wanted && range.meets(Addresses::of(targets[j].values, targets[j].count));
    if (overlaps) throw InvalidArgument("ebb: a buffer for derivatives overlaps an argument or another buffer");
  }
  return blocks;
}

template <class Map, class Ports, class T, std::size_t N>
[[gnu::noinline]] typename Map::Result fill_targets(Ports ports, std::array<Target<T>, N> targets) {
  Scratch<T> scratch;
  Map map(ports, scratch);
  const std::array<Addresses, N> buffers = addresses_of(targets);
  map.avoid(buffers.data(), N);
  map.measure();
  fill_blocks(map, blocks_for(map, targets));
  return map.finish();
}

template <auto F, bool IsHessian, class... Targets, class... Arguments>
EBB_INLINE static ResultOf<F> matrix_in_place(Into<Targets...> into, Arguments&&... arguments) {
  using T = typename ElementOfTargets<Targets...>::Type;
  using Ports = PortsFor<F, Arguments...>;
  using Map = LinearMap<F, T, IsHessian, Ports>;
  const auto targets = std::apply(
      [](auto&... target) { return std::array<Target<T>, sizeof...(Targets)>{Target<T>(target)...}; }, into.targets);
  if constexpr (Map::kHasUnguarded) {
    Ports ports{{arguments}...};
    Scratch<T> scratch;
    Map map(ports, scratch);
    const auto buffers = addresses_of(targets);
    map.avoid(buffers.data(), buffers.size());
    const auto blocks = blocks_for(map, targets);
    if (Map::unguarded_width() > 0 && map.rows() > 0 && !goes_by_columns(map, blocks) &&
        fill_by_rows<true>(map, blocks))
      return map.finish_after_product();
    map.undo();
  }
  return fill_targets<Map>(Ports{{arguments}...}, targets);
}

/// Gives the function's result.
template <auto F, bool IsHessian, class T, class... Arguments>
static ResultOf<F> matrix_by_value(Matrix<T>& matrix, Arguments&&... arguments) {
  PortsFor<F, Arguments...> ports{{arguments}...};
  Scratch<T> scratch;
  LinearMap<F, T, IsHessian, decltype(ports)> map(ports, scratch);
  map.measure();
  matrix = Matrix<T>(map.rows(), map.columns());
  fill_blocks(map, std::array<ColumnBlock<T>, 1>{{{matrix.data(), 0, map.columns()}}});
  return map.finish();
}

template <auto F, class... Arguments>
using MatrixFor = Matrix<typename ElementFor<ResultOf<F>, PortsFor<F, Arguments...>>::Type>;

template <auto F, bool IsHessian, class First, class... Rest>
EBB_INLINE static auto matrix_of(First&& first, Rest&&... rest) {
  if constexpr (kIsInto<Bare<First>>) {
    return matrix_in_place<F, IsHessian>(std::forward<First>(first), std::forward<Rest>(rest)...);
  } else {
    MatrixFor<F, First, Rest...> matrix;
    matrix_by_value<F, IsHessian>(matrix, std::forward<First>(first), std::forward<Rest>(rest)...);
    return matrix;
  }
}

}  // namespace detail

/// The Matrix with a row for each output of `F` and a column for each input. After a leading ebb::into, it is written
/// there, and what `F` returns is returned.
template <auto F, class... Arguments>
EBB_INLINE static auto jacobian(Arguments&&... arguments) {
  return detail::matrix_of<F, false>(std::forward<Arguments>(arguments)...);
}

/// The result of `F`, and its jacobian().
template <auto F, class... Arguments>
static auto value_and_jacobian(Arguments&&... arguments) {
  detail::MatrixFor<F, Arguments...> matrix;
  auto value = detail::matrix_by_value<F, false>(matrix, std::forward<Arguments>(arguments)...);
  return std::pair(std::move(value), std::move(matrix));
}

/// As jacobian(), of the gradient of `F`.
template <auto F, class... Arguments>
static auto hessian(Arguments&&... arguments) {
  return detail::matrix_of<F, true>(std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
