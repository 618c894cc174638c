#include "strided.h"

namespace ebb::detail {
namespace {

Shape row_major_strides(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

template <class T>
void copy_run(const T* source, std::int64_t stride, std::int64_t count, T* target) {
  if (stride == 0) {
    std::fill_n(target, count, *source);
  } else if (stride == 1) {
    std::copy_n(source, count, target);
  } else {
    for (std::int64_t i = 0; i < count; ++i) target[i] = source[i * stride];
  }
}

}  // namespace

StridedView StridedView::broadcast(const Shape& from, const Shape& to) {
  const Shape strides = row_major_strides(from);
  const std::size_t added = to.size() - from.size();
  StridedView view;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    view.add_axis(to[axis], axis < added || from[axis - added] == 1 ? 0 : strides[axis - added]);
  }
  return view;
}

StridedView StridedView::permuted(const Shape& shape, const Axes& order) {
  const Shape strides = row_major_strides(shape);
  StridedView view;
  for (const std::int64_t axis : order) view.add_axis(shape[axis], strides[axis]);
  return view;
}

void StridedView::add_axis(std::int64_t extent, std::int64_t stride) {
  if (extent == 1) return;
  const std::size_t last = extents_.size() - 1;
  if (extents_[last] == 1 || strides_[last] == extent * stride) {
    extents_[last] *= extent;
    strides_[last] = stride;
  } else {
    extents_.push_back(extent);
    strides_.push_back(stride);
  }
}

std::int64_t StridedView::period() const {
  if (strides_ == Shape{0}) return 1;
  return strides_ == Shape{1} || strides_ == Shape{0, 1} ? extents_.back() : 0;
}

std::int64_t StridedView::offset(std::int64_t element) const {
  std::int64_t result = 0;
  for (std::size_t axis = extents_.size(); axis-- > 0;) {
    result += element % extents_[axis] * strides_[axis];
    element /= extents_[axis];
  }
  return result;
}

template <class T>
void StridedView::gather(const T* source, std::int64_t begin, std::int64_t count, T* target) const {
  const std::size_t last = extents_.size() - 1;
  std::int64_t position = offset(begin);
  Shape index = extents_;
  for (std::size_t axis = last + 1; axis-- > 0;) {
    index[axis] = begin % extents_[axis];
    begin /= extents_[axis];
  }
  while (count > 0) {
    const std::int64_t run = std::min(count, extents_[last] - index[last]);
    copy_run(source + position, strides_[last], run, target);
    target += run;
    count -= run;
    index[last] += run;
    position += run * strides_[last];
    for (std::size_t axis = last; axis > 0 && index[axis] == extents_[axis]; --axis) {
      position += strides_[axis - 1] - (extents_[axis] * strides_[axis]);
      index[axis] = 0;
      ++index[axis - 1];
    }
  }
}

template void StridedView::gather(const float*, std::int64_t, std::int64_t, float*) const;
template void StridedView::gather(const double*, std::int64_t, std::int64_t, double*) const;
template void StridedView::gather(const std::int32_t*, std::int64_t, std::int64_t, std::int32_t*) const;

}  // namespace ebb::detail
