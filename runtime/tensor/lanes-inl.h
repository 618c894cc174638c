// What the vector kernels share. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(EBB_TENSOR_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBB_TENSOR_LANES_INL_H
#undef EBB_TENSOR_LANES_INL_H
#else
#define EBB_TENSOR_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "output.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Wide = hn::ScalableTag<T>;
template <class T>
using Single = hn::CappedTag<T, 1>;
template <class D>
inline constexpr std::int64_t lanes = hn::MaxLanes(D());

/// Calls `step(d, i)` for whole vectors, then for each element left over, so that no access runs past the end.
template <class T, class Step>
HWY_INLINE void for_each_vector(std::int64_t count, const Step& step) {
  std::int64_t i = 0;
  for (; i + lanes<Wide<T>> <= count; i += lanes<Wide<T>>) step(Wide<T>(), i);
  HWY_UNROLL(1)
  for (; i < count; ++i) step(Single<T>(), i);
}

/// Requires an aligned address if `streams`.
template <class D>
HWY_INLINE void store(hn::Vec<D> v, D d, hn::TFromD<D>* address, bool streams) {
  if constexpr (std::is_same_v<D, Wide<hn::TFromD<D>>>) {
    if (streams) return hn::Stream(v, d, address);
  }
  hn::StoreU(v, d, address);
}

/// Writes `compute(d, i)` at each step of `for_each_vector`, deciding once whether to stream.
template <class T, class Compute>
HWY_INLINE void write_each(Sink<T> sink, std::int64_t count, const Compute& compute) {
  if (sink.streams && reinterpret_cast<std::uintptr_t>(sink.elements) % (lanes<Wide<T>> * sizeof(T)) == 0) {
    for_each_vector<T>(count, [&](auto d, std::int64_t i) { store(compute(d, i), d, sink.elements + i, true); });
  } else {
    for_each_vector<T>(count, [&](auto d, std::int64_t i) { store(compute(d, i), d, sink.elements + i, false); });
  }
}

/// The order of every minimum and maximum on tensors: the holder keeps a tie, and the first NaN beats everything.
template <bool Largest, class V>
HWY_INLINE auto beats(V challenger, V holder) {
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::AndNot(Largest ? hn::Le(challenger, holder) : hn::Le(holder, challenger), hn::Eq(holder, holder));
  } else {
    return Largest ? hn::Lt(holder, challenger) : hn::Lt(challenger, holder);
  }
}

/// A record of decisions holds one mask for each step of `for_each_vector`, in the order of the steps.
template <class T>
struct Record {
  static constexpr std::int64_t mask_bytes = (lanes<Wide<T>> + 7) / 8;
  /// Highway may touch this many bytes at a mask's address.
  static constexpr std::int64_t slack = 8;

  static constexpr std::int64_t bytes(std::int64_t count) {
    return ((count / lanes<Wide<T>>)+(count % lanes<Wide<T>>)) * mask_bytes;
  }

  Record after_rows(std::int64_t rows, std::int64_t columns) const { return {next + (rows * bytes(columns))}; }

  template <class D>
  HWY_INLINE void write(D d, hn::Mask<D> mask) {
    hn::StoreMaskBits(d, mask, next);
    next += mask_bytes;
  }

  template <class D>
  HWY_INLINE hn::Mask<D> read(D d) {
    const hn::Mask<D> mask = hn::LoadMaskBits(d, next);
    next += mask_bytes;
    return mask;
  }

  std::uint8_t* next;
};

}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
