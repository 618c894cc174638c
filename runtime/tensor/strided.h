// Reading a tensor in another order, or broadcast, as runs of contiguous elements.
#pragma once

#include <ebb/tensor/tensor.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "parallel.h"
#include "shapes.h"

namespace ebb::detail {

/// A row-major array whose element at an index lies at the sum of index times stride.
class StridedView {
 public:
  static StridedView broadcast(const Shape& from, const Shape& to);
  /// `order` is a resolved permutation.
  static StridedView permuted(const Shape& shape, const Axes& order);

  /// The view starts again every this many elements, and is contiguous in between; 0 where it is not so simple.
  std::int64_t period() const;
  std::int64_t offset(std::int64_t element) const;

  /// Copies `count` elements, starting at `begin`, to `target`.
  template <class T>
  void gather(const T* source, std::int64_t begin, std::int64_t count, T* target) const;

 private:
  /// Drops an axis of extent 1, and merges one that continues the last, so that runs are as long as they can be.
  void add_axis(std::int64_t extent, std::int64_t stride);

  Shape extents_{1};
  Shape strides_{1};
};

/// Elementwise kernels see this many elements at a time: a multiple of every vector width, and small enough for L1.
inline constexpr std::int64_t block_size = 1024;

/// Presents a broadcast operand one contiguous block at a time, so that kernels need not know about broadcasting.
template <class T>
class BlockReader {
 public:
  // NOLINTNEXTLINE(*-member-init): the scratch is written before it is read, and clearing it would dominate small
  // cases.
  BlockReader(const Tensor<T>& x, const Shape& shape)
      : source_(x.data()), view_(StridedView::broadcast(x.shape(), shape)), period_(view_.period()) {
    const std::int64_t size = product(shape);
    // A short period, as of a scalar or a bias, is written out once and then read at a moving offset.
    if (period_ != 0 && period_ < size && period_ <= block_size) {
      span_ = std::min(size, period_ + block_size);
      view_.gather(source_, 0, span_, scratch_.data());
      source_ = scratch_.data();
    }
  }
  BlockReader(const BlockReader&) = delete;
  BlockReader& operator=(const BlockReader&) = delete;

  const T* read(std::int64_t begin, std::int64_t count) {
    if (period_ != 0 && (begin % period_) + count <= span_) return source_ + (begin % period_);
    view_.gather(source_, begin, count, scratch_.data());
    return scratch_.data();
  }

 private:
  const T* source_;
  StridedView view_;
  std::int64_t period_;
  std::int64_t span_ = period_;  // How many elements from `source_` on are in the view's order.
  alignas(64) std::array<T, 2 * block_size> scratch_;
};

/// `parallel_for` over elements, with ranges that start on a block.
template <class Body>
void for_each_range(std::int64_t size, const Body& body) {
  parallel_for(divide_up(size, block_size), block_size, [&](std::int64_t first, std::int64_t last) {
    body(first * block_size, std::min(size, last * block_size));
  });
}

/// Calls `kernel(x_block, y_block, begin, count)` for the blocks of `shape`, to which both operands broadcast.
template <class T, class Kernel>
void for_each_block(const Tensor<T>& x, const Tensor<T>& y, const Shape& shape, const Kernel& kernel) {
  for_each_range(product(shape), [&](std::int64_t begin, std::int64_t end) {
    if (x.size() == y.size() && static_cast<std::int64_t>(x.size()) == product(shape)) {
      kernel(x.data() + begin, y.data() + begin, begin, end - begin);
      return;
    }
    BlockReader<T> xs(x, shape);
    BlockReader<T> ys(y, shape);
    for (; begin < end; begin += block_size) {
      const std::int64_t count = std::min(block_size, end - begin);
      kernel(xs.read(begin, count), ys.read(begin, count), begin, count);
    }
  });
}

}  // namespace ebb::detail
