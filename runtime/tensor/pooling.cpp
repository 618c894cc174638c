#include <ebb/tensor/pooling.h>

#include <cstdint>
#include <string>

#include "links.h"
#include "output.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pooling.cpp"
#include <hwy/foreach_target.h>

#include "dispatch.h"
#include "sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

/// While they are computed with, places have lanes as wide as the values'. In memory they are a narrower `Place`.
template <class D>
using Places = hn::RebindToUnsigned<D>;

template <class D, class Place>
HWY_INLINE void store_places(hn::Vec<Places<D>> places, D /*d*/, Place* target) {
  const hn::Rebind<Place, D> narrow;
  if constexpr (sizeof(Place) == sizeof(hn::TFromD<D>)) {
    hn::StoreU(places, narrow, target);
  } else {
    hn::StoreU(hn::TruncateTo(narrow, places), narrow, target);
  }
}

template <class D, class Place>
HWY_INLINE auto load_places(D /*d*/, const Place* source) {
  const auto stored = hn::LoadU(hn::Rebind<Place, D>(), source);
  if constexpr (sizeof(Place) == sizeof(hn::TFromD<D>)) {
    return stored;
  } else if constexpr (sizeof(Place) == 1 && sizeof(hn::TFromD<D>) == 8) {
    return hn::PromoteTo(Places<D>(), hn::PromoteTo(hn::Rebind<std::uint32_t, D>(), stored));
  } else {
    return hn::PromoteTo(Places<D>(), stored);
  }
}

/// Streaming needs aligned vectors, and pays only where they are written in order.
template <class T>
Sink<T> for_pixels(Sink<T> sink, const Windows& windows) {
  return {sink.elements, sink.streams && windows.input.back() % (4 * lanes<Wide<T>>) == 0};
}

template <class T, class Place>
struct FindMaxima {
  template <class D>
  struct State {
    hn::Vec<D> best;
    hn::Vec<Places<D>> place;
  };

  template <class D>
  HWY_INLINE State<D> start(D d, const Link<T>& /*link*/, std::int64_t offset) const {
    return {hn::LoadU(d, source + offset), hn::Zero(Places<D>())};
  }
  template <class D>
  HWY_INLINE void add(D d, State<D>& state, const Link<T>& link, std::int64_t offset) const {
    const auto value = hn::LoadU(d, source + offset);
    const auto wins = beats<true>(value, state.best);
    state.best = hn::IfThenElse(wins, value, state.best);
    state.place = hn::IfThenElse(hn::RebindMask(Places<D>(), wins), hn::Set(Places<D>(), link.place), state.place);
  }
  template <class D>
  HWY_INLINE void finish(D d, const State<D>& state, std::int64_t target) const {
    store(state.best, d, y.elements + target, y.streams);
    if (winners != nullptr) store_places(state.place, d, winners + target);
  }

  const T* source;
  Sink<T> y;
  Place* winners;
};

template <class T, class Place>
struct PayWinners {
  template <class D>
  HWY_INLINE hn::Vec<D> start(D d, const Link<T>& link, std::int64_t offset) const {
    const auto won = hn::RebindMask(d, hn::Eq(load_places(d, winners + offset), hn::Set(Places<D>(), link.place)));
    return hn::IfThenElseZero(won, hn::LoadU(d, source + offset));
  }
  template <class D>
  HWY_INLINE void add(D d, hn::Vec<D>& total, const Link<T>& link, std::int64_t offset) const {
    total = hn::Add(total, start(d, link, offset));
  }
  template <class D>
  HWY_INLINE void finish(D d, hn::Vec<D> total, std::int64_t target) const {
    store(total, d, dx.elements + target, dx.streams);
  }

  const T* source;
  Sink<T> dx;
  const Place* winners;
};

/// Averaging is linear, and its transpose has the same weights on the same links.
template <class T>
struct Average {
  template <class D>
  HWY_INLINE hn::Vec<D> start(D d, const Link<T>& link, std::int64_t offset) const {
    return hn::Mul(hn::Set(d, link.weight), hn::LoadU(d, source + offset));
  }
  template <class D>
  HWY_INLINE void add(D d, hn::Vec<D>& total, const Link<T>& link, std::int64_t offset) const {
    total = hn::MulAdd(hn::Set(d, link.weight), hn::LoadU(d, source + offset), total);
  }
  template <class D>
  HWY_INLINE void finish(D d, hn::Vec<D> total, std::int64_t target) const {
    store(total, d, result.elements + target, result.streams);
  }

  const T* source;
  Sink<T> result;
};

// The links of windows of 2 by 2 with stride 2, each way, and of 3 by 3. Unrolling the last for a maximum runs out of
// registers.
constexpr Counts<1, 4> tiles_forward;
constexpr Counts<2, 1> tiles_back;
constexpr Counts<1, 9> three_by_three;

/// Calls `use` with a value of the narrowest type that can tell a window's cells apart.
template <class Use>
void with_place_type(const Windows& windows, const Use& use) {
  std::int64_t cells = 1;
  for (const WindowAxis& axis : windows.axes) cells *= most_real_cells(axis);
  if (cells > UINT32_MAX) throw ShapeError("max_pool", "a window of " + std::to_string(cells) + " cells", "under 2^32");
  return cells <= 256 ? use(std::uint8_t{}) : use(std::uint32_t{});
}

template <class T>
void maxima_kernel(const T* x, const Windows& windows, Sink<T> y, std::int64_t size, Buffer* winners) {
  with_place_type(windows, [&](auto place) {
    using Place = decltype(place);
    if (winners != nullptr) *winners = Buffer(size * sizeof(Place));
    Place* places = winners == nullptr ? nullptr : winners->as<Place>();
    sweep<T, Direction::forward>(windows, FindMaxima<T, Place>{x, for_pixels(y, windows), places}, tiles_forward);
  });
}

template <class T>
void winners_kernel(const T* v, const Windows& windows, const Buffer& winners, Sink<T> dx) {
  with_place_type(windows, [&](auto place) {
    using Place = decltype(place);
    sweep<T, Direction::back>(windows, PayWinners<T, Place>{v, for_pixels(dx, windows), winners.as<Place>()},
                              tiles_back);
  });
}

/// Where in the input's pixels, counted through one item of the batch, the cell at `place` of a window is.
inline std::int64_t pixel_at(const Windows& windows, std::int64_t window, std::int64_t place) {
  std::int64_t pixel = 0;
  std::int64_t step = 1;
  for (auto axis = windows.axes.rbegin(); axis != windows.axes.rend(); step *= (axis++)->input) {
    pixel += step * (real_cells(*axis, window % axis->output).first + (place % most_real_cells(*axis)));
    window /= axis->output;
    place /= most_real_cells(*axis);
  }
  return pixel;
}

template <class T>
void reading_kernel(const T* x, const Windows& windows, const Buffer& winners, T* y, std::int64_t size) {
  const auto& [depth, height, width] = windows.axes;
  const std::int64_t channels = windows.input.back();
  const std::int64_t windows_per_item = depth.output * height.output * width.output;
  const std::int64_t pixels_per_item = depth.input * height.input * width.input;
  with_place_type(windows, [&](auto place) {
    const auto* places = winners.as<decltype(place)>();
    for (std::int64_t i = 0; i < size; ++i) {
      const std::int64_t window = i / channels;
      const std::int64_t pixel = (window / windows_per_item * pixels_per_item) + pixel_at(windows, window, places[i]);
      y[i] = x[(pixel * channels) + (i % channels)];
    }
  });
}

template <class T>
void average_kernel(Direction direction, const T* source, const Windows& windows, Sink<T> target) {
  const Average<T> kernel{source, for_pixels(target, windows)};
  return direction == Direction::forward ? sweep<T, Direction::forward>(windows, kernel, tiles_forward, three_by_three)
                                         : sweep<T, Direction::back>(windows, kernel, tiles_back, three_by_three);
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {

template <class T>
Tensor<T> window_maxima(const Tensor<T>& x, const Windows& windows, Buffer* winners) {
  Output<T> y("max_pool", windows.output);
  if (y.size() != 0) EBB_DISPATCH(maxima_kernel<T>)(x.data(), windows, y.sink(x.size()), y.size(), winners);
  return y.finish();
}

template <class T>
Tensor<T> spread_to_winners(const Tensor<T>& v, const Windows& windows, const Buffer& winners) {
  Output<T> dx("max_pool", windows.input);
  if (dx.size() != 0) EBB_DISPATCH(winners_kernel<T>)(v.data(), windows, winners, dx.sink(v.size()));
  return dx.finish();
}

template <class T>
Tensor<T> read_at_winners(const Tensor<T>& x, const Windows& windows, const Buffer& winners) {
  Output<T> y("max_pool", windows.output);
  if (y.size() != 0) EBB_DISPATCH(reading_kernel<T>)(x.data(), windows, winners, y.data(), y.size());
  return y.finish();
}

template <class T>
Tensor<T> window_means(const Tensor<T>& x, const Windows& windows) {
  Output<T> y("avg_pool", windows.output);
  if (y.size() != 0) EBB_DISPATCH(average_kernel<T>)(Direction::forward, x.data(), windows, y.sink(x.size()));
  return y.finish();
}

template <class T>
Tensor<T> spread_over_windows(const Tensor<T>& v, const Windows& windows) {
  Output<T> dx("avg_pool", windows.input);
  if (dx.size() != 0) EBB_DISPATCH(average_kernel<T>)(Direction::back, v.data(), windows, dx.sink(v.size()));
  return dx.finish();
}

template Tensor<float> window_maxima(const Tensor<float>&, const Windows&, Buffer*);
template Tensor<double> window_maxima(const Tensor<double>&, const Windows&, Buffer*);
template Tensor<float> spread_to_winners(const Tensor<float>&, const Windows&, const Buffer&);
template Tensor<double> spread_to_winners(const Tensor<double>&, const Windows&, const Buffer&);
template Tensor<float> read_at_winners(const Tensor<float>&, const Windows&, const Buffer&);
template Tensor<double> read_at_winners(const Tensor<double>&, const Windows&, const Buffer&);
template Tensor<float> window_means(const Tensor<float>&, const Windows&);
template Tensor<double> window_means(const Tensor<double>&, const Windows&);
template Tensor<float> spread_over_windows(const Tensor<float>&, const Windows&);
template Tensor<double> spread_over_windows(const Tensor<double>&, const Windows&);

}  // namespace ebb::detail
#endif
