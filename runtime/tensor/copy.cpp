#include "copy.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "copy.cpp"
#include <hwy/foreach_target.h>

#include "dispatch.h"
#include "lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

template <class T>
void copy_kernel(const T* source, std::int64_t count, Sink<T> target) {
  write_each(target, count, [=](auto d, std::int64_t i) { return hn::LoadU(d, source + i); });
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {

template <class T>
void copy_to(const T* source, std::int64_t count, Sink<T> target) {
  // Streaming part of a cache line is slower than not streaming at all.
  if (target.streams && count * sizeof(T) % 64 == 0) {
    EBB_DISPATCH(copy_kernel<T>)(source, count, target);
  } else {
    std::copy_n(source, count, target.elements);
  }
}

template void copy_to(const float*, std::int64_t, Sink<float>);
template void copy_to(const double*, std::int64_t, Sink<double>);
template void copy_to(const std::int32_t*, std::int64_t, Sink<std::int32_t>);

}  // namespace ebb::detail
#endif
