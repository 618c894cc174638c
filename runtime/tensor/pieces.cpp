#include <ebb/tensor/pieces.h>

#include <algorithm>
#include <string>

#include "copy.h"
#include "output.h"
#include "parallel.h"
#include "shapes.h"

namespace ebb::detail {
namespace {

Shape piece_shape(const Partition& partition, std::size_t piece) {
  Shape shape;
  for (std::size_t axis = 0; axis < partition.whole.size(); ++axis) {
    if (axis != partition.axis) {
      shape.push_back(partition.whole[axis]);
    } else if (!partition.stacked) {
      shape.push_back(partition.sizes[piece]);
    }
  }
  return shape;
}

/// Calls `copy(piece, offset in it, offset in the whole, count)` for each contiguous stretch, in the whole's order.
template <class Copy>
void for_each_stretch(const Partition& partition, const Copy& copy) {
  const Shape& whole = partition.whole;
  if (product(whole) == 0) return;
  const std::int64_t inner = product(slice(whole, partition.axis + 1, whole.size()));
  const std::int64_t row_size = whole[partition.axis] * inner;
  parallel_for(product(whole) / row_size, row_size, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t offset = begin * row_size;
    for (std::int64_t row = begin; row < end; ++row) {
      for (std::size_t piece = 0; piece < partition.sizes.size(); ++piece) {
        const std::int64_t count = partition.sizes[piece] * inner;
        copy(piece, row * count, offset, count);
        offset += count;
      }
    }
  });
}

template <class T>
const Shape& first_shape(const char* operation, const std::vector<Tensor<T>>& pieces) {
  if (pieces.empty()) throw ShapeError(operation, "no tensors", "at least one");
  return pieces.front().shape();
}

}  // namespace

std::vector<std::int64_t> equal_sizes(const Shape& whole, std::int64_t count, std::int64_t axis) {
  const std::int64_t extent = whole[resolve_axis("split", axis, whole.size())];
  if (count <= 0 || extent % count != 0) {
    throw ShapeError("split", "a count of " + std::to_string(count),
                     "a positive one that divides " + std::to_string(extent) + ", the extent of axis " +
                         std::to_string(axis) + " in " + to_string(whole));
  }
  std::vector<std::int64_t> sizes(count, extent / count);
  return sizes;
}

Partition plan_split(const Shape& whole, const std::vector<std::int64_t>& sizes, std::int64_t axis) {
  const std::size_t resolved = resolve_axis("split_sizes", axis, whole.size());
  std::int64_t left = whole[resolved];
  for (const std::int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
  if (left != 0) {
    throw ShapeError("split_sizes", "sizes " + list_text(sizes.data(), sizes.data() + sizes.size()),
                     "sizes of 0 or more that add up to " + std::to_string(whole[resolved]) + ", the extent of axis " +
                         std::to_string(axis) + " in " + to_string(whole));
  }
  return {whole, resolved, sizes, false};
}

Partition plan_unstack(const Shape& whole, std::int64_t axis) {
  const std::size_t resolved = resolve_axis("unstack", axis, whole.size());
  return {whole, resolved, std::vector<std::int64_t>(whole[resolved], 1), true};
}

template <class T>
Partition plan_concat(const std::vector<Tensor<T>>& pieces, std::int64_t axis) {
  const Shape& first = first_shape("concat", pieces);
  const std::size_t resolved = resolve_axis("concat", axis, first.size());
  Partition partition{first, resolved, {}, false};
  partition.whole[resolved] = 0;
  for (const Tensor<T>& piece : pieces) {
    Shape expected = first;
    if (piece.rank() == first.size()) expected[resolved] = piece.shape()[resolved];
    if (piece.shape() != expected) {
      throw ShapeError("concat", "shapes " + to_string(first) + " and " + to_string(piece.shape()),
                       "shapes that differ only along axis " + std::to_string(axis));
    }
    partition.sizes.push_back(expected[resolved]);
    partition.whole[resolved] += expected[resolved];
    element_count("concat", partition.whole);  // Refuses the total before it can overflow.
  }
  return partition;
}

template <class T>
Partition plan_stack(const std::vector<Tensor<T>>& pieces, std::int64_t axis) {
  const Shape& first = first_shape("stack", pieces);
  for (const Tensor<T>& piece : pieces) check_same_shape("stack", first, piece.shape());
  if (first.size() == Shape::max_rank) {
    throw ShapeError("stack", "shape " + to_string(first), "a rank under " + std::to_string(Shape::max_rank));
  }
  const std::size_t resolved = resolve_axis("stack", axis, first.size() + 1);
  Shape whole = slice(first, 0, resolved);
  whole.push_back(static_cast<std::int64_t>(pieces.size()));
  for (std::size_t rest = resolved; rest < first.size(); ++rest) whole.push_back(first[rest]);
  element_count("stack", whole);
  return {whole, resolved, std::vector<std::int64_t>(pieces.size(), 1), true};
}

template <class T>
std::vector<Tensor<T>> cut(const Tensor<T>& whole, const Partition& partition) {
  if (partition.sizes.size() == 1) return {TensorAccess::with_shape(whole, piece_shape(partition, 0))};
  std::vector<Tensor<T>> pieces;
  pieces.reserve(partition.sizes.size());
  for (std::size_t piece = 0; piece < partition.sizes.size(); ++piece) {
    pieces.push_back(TensorAccess::allocate<T>("split", piece_shape(partition, piece)));
  }
  const bool streams = should_stream(whole.size() * sizeof(T), whole.size() * sizeof(T));
  for_each_stretch(partition, [&](std::size_t piece, std::int64_t in_piece, std::int64_t in_whole, std::int64_t count) {
    copy_to(whole.data() + in_whole, count, Sink<T>{TensorAccess::elements(pieces[piece]) + in_piece, streams});
  });
  return pieces;
}

template <class T>
Tensor<T> join(const std::vector<Tensor<T>>& pieces, const Partition& partition) {
  if (pieces.size() == 1) return TensorAccess::with_shape(pieces.front(), partition.whole);
  Output<T> whole("concat", partition.whole);
  const Sink<T> target = whole.sink(whole.size());
  for_each_stretch(partition, [&](std::size_t piece, std::int64_t in_piece, std::int64_t in_whole, std::int64_t count) {
    if (pieces[piece].is_null()) {
      std::fill_n(target.elements + in_whole, count, T{0});
    } else {
      copy_to(pieces[piece].data() + in_piece, count, target + in_whole);
    }
  });
  return whole.finish();
}

template <class T>
void check_cotangents(const char* operation, const std::vector<Tensor<T>>& cotangents, const Partition& partition) {
  if (cotangents.size() != partition.sizes.size()) {
    throw ShapeError(operation, std::to_string(cotangents.size()) + " cotangents",
                     "one for each of the " + std::to_string(partition.sizes.size()) + " pieces");
  }
  for (std::size_t piece = 0; piece < cotangents.size(); ++piece) {
    if (!cotangents[piece].is_null())
      check_cotangent(operation, cotangents[piece].shape(), piece_shape(partition, piece));
  }
}

template Partition plan_concat(const std::vector<Tensor<float>>&, std::int64_t);
template Partition plan_concat(const std::vector<Tensor<double>>&, std::int64_t);
template Partition plan_concat(const std::vector<Tensor<std::int32_t>>&, std::int64_t);
template Partition plan_stack(const std::vector<Tensor<float>>&, std::int64_t);
template Partition plan_stack(const std::vector<Tensor<double>>&, std::int64_t);
template Partition plan_stack(const std::vector<Tensor<std::int32_t>>&, std::int64_t);
template std::vector<Tensor<float>> cut(const Tensor<float>&, const Partition&);
template std::vector<Tensor<double>> cut(const Tensor<double>&, const Partition&);
template std::vector<Tensor<std::int32_t>> cut(const Tensor<std::int32_t>&, const Partition&);
template Tensor<float> join(const std::vector<Tensor<float>>&, const Partition&);
template Tensor<double> join(const std::vector<Tensor<double>>&, const Partition&);
template Tensor<std::int32_t> join(const std::vector<Tensor<std::int32_t>>&, const Partition&);
template void check_cotangents(const char*, const std::vector<Tensor<float>>&, const Partition&);
template void check_cotangents(const char*, const std::vector<Tensor<double>>&, const Partition&);

}  // namespace ebb::detail
