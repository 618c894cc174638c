// The one traversal behind every pooling kernel, of any rank and in either direction.
//
// It visits each pixel of the target once, and folds the source pixels linked to it. So a pullback writes each element
// once, needs no pass to clear it first, and its threads never write to the same place.
#if defined(EBB_TENSOR_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBB_TENSOR_SWEEP_INL_H
#undef EBB_TENSOR_SWEEP_INL_H
#else
#define EBB_TENSOR_SWEEP_INL_H
#endif

#include <ebb/tensor/windows.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "lanes-inl.h"
#include "links.h"
#include "parallel.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {

/// The processor's own prefetcher does not keep up with several rows that are read in turns.
template <class T>
HWY_INLINE void prefetch_ahead(const T* address) {
  constexpr std::uintptr_t distance = 4096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the result may lie past the tensor, where a pointer must not be formed.
  hwy::Prefetch(reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(address) + distance));
}

/// Works out `Count` vectors, `step` apart. Taking them together hides the latency of each one's chain of steps.
///
/// A `Kernel` reads its `source`. It has `start(d, link, offset)`, which gives a state; `add(d, state, link, offset)`;
/// and `finish(d, state, target)`. A pixel with no links gets a state of zeros.
template <int Count, class D, class Kernel, class Range>
HWY_INLINE void fold_vectors(D d, const Kernel& kernel, const Range& links, Cursor at, Cursor step) {
  std::array<decltype(kernel.start(d, links[0], 0)), Count> states{};
  constexpr int unrolling = std::is_same_v<Range, View<Link<hn::TFromD<D>>>> ? 1 : 9;
  const auto each_vector = [&](const auto& link, const auto& use) {
    HWY_UNROLL(Count)
    for (int i = 0; i < Count; ++i) use(states[i], link, link.offset + at.source + (i * step.source));
  };
  // Many links come from windows that overlap, and then all but the last lead to what is in the cache already.
  HWY_UNROLL(unrolling)
  for (std::size_t next = links.size() > 8 ? links.size() - 1 : 0; Count > 1 && next < links.size(); ++next) {
    constexpr int per_line = std::max<int>(64 / (lanes<D> * sizeof(hn::TFromD<D>)), 1);
    for (int i = 0; i < Count; i += per_line) {
      prefetch_ahead(kernel.source + links[next].offset + at.source + (i * step.source));
    }
  }
  if (HWY_LIKELY(!links.empty())) {
    each_vector(links[0],
                [&](auto& state, const auto& link, std::int64_t offset) { state = kernel.start(d, link, offset); });
    HWY_UNROLL(unrolling)
    for (std::size_t next = 1; next < links.size(); ++next) {
      each_vector(links[next],
                  [&](auto& state, const auto& link, std::int64_t offset) { kernel.add(d, state, link, offset); });
    }
  }
  HWY_UNROLL(Count)
  for (int i = 0; i < Count; ++i) kernel.finish(d, states[i], at.target + (i * step.target));
}

/// Calls `fold(links, at)` for each pixel of the run's first period.
template <class Phases, class Fold>
HWY_INLINE void for_each_phase(const Phases& phases, const Run& run, const Fold& fold) {
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    fold(phases[phase], run.at + Cursor{0, static_cast<std::int64_t>(phase) * run.channels});
  }
}

// The next two take their arguments by value so that they stay in registers: a kernel stores bytes, which might alias
// anything that it held a reference to.

/// For pixels with at least a vector of channels. Takes four vectors from one pixel if it can, else from four periods.
template <class D, class Kernel, class Phases>
HWY_INLINE void fold_wide(D d, const Kernel kernel, const Phases phases, Run run) {
  constexpr std::int64_t width = lanes<D>;
  for (; run.channels % (4 * width) == 0 && run.periods > 0; run.advance(1)) {
    for_each_phase(phases, run, [&](const auto& links, Cursor at) {
      for (std::int64_t channel = 0; channel < run.channels; channel += 4 * width) {
        fold_vectors<4>(d, kernel, links, at + Cursor{channel, channel}, {width, width});
      }
    });
  }
  const auto fold_periods = [&](auto count) {
    for (; run.periods >= count; run.advance(count)) {
      for (std::int64_t channel = 0; channel < run.channels; channel += width) {
        // An odd remainder is covered by a vector that overlaps the one before.
        const std::int64_t start = std::min(channel, run.channels - width);
        for_each_phase(phases, run, [&](const auto& links, Cursor at) {
          fold_vectors<count>(d, kernel, links, at + Cursor{start, start}, run.step);
        });
      }
    }
  };
  fold_periods(std::integral_constant<int, 4>());
  fold_periods(std::integral_constant<int, 1>());
}

/// For pixels that fill at least half a vector. It spills into the next pixel, which then overwrites the spill.
/// Returns what is left of the run, which is its last period, as that has no next pixel.
template <class D, class Kernel, class Phases>
HWY_INLINE Run fold_spilling(D d, const Kernel kernel, const Phases phases, Run run) {
  for (; phases.size() == 1 && run.periods > 4; run.advance(4)) fold_vectors<4>(d, kernel, phases[0], run.at, run.step);
  for (; run.periods > 1; run.advance(1)) {
    for_each_phase(phases, run, [&](const auto& links, Cursor at) { fold_vectors<1>(d, kernel, links, at, {}); });
  }
  return run;
}

/// Picks the widest vector that the channels can use.
template <class T, class Kernel, class Phases>
HWY_NOINLINE void fold_run(const Kernel& kernel, const Phases& phases, const Run& run) {
  using Narrow = hn::CappedTag<T, 16 / sizeof(T)>;
  if (run.channels >= lanes<Wide<T>>) return fold_wide(Wide<T>(), kernel, phases, run);
  if (run.channels >= lanes<Narrow>) return fold_wide(Narrow(), kernel, phases, run);
  fold_wide(Single<T>(), kernel, phases, run.channels > 1 ? fold_spilling(Narrow(), kernel, phases, run) : run);
}

/// A number of phases, and of links for each, that is common enough to have code of its own.
template <std::size_t PhaseCount, std::size_t LinkCount>
struct Counts {};

/// Runs with the counts as constants, if they are these, so that the loops unroll and the links stay in registers.
/// Looping over a few links costs as much as following them.
template <std::size_t PhaseCount, std::size_t LinkCount, class T, class Kernel>
HWY_INLINE bool fold_unrolled(Counts<PhaseCount, LinkCount> /*counts*/, const Kernel& kernel,
                              View<View<Link<T>>> phases, const Run& run) {
  if (phases.size() != PhaseCount) return false;
  std::array<std::array<Link<T>, LinkCount>, PhaseCount> fixed;
  for (std::size_t phase = 0; phase < PhaseCount; ++phase) {
    if (phases[phase].size() != LinkCount) return false;
    std::copy_n(phases[phase].data, LinkCount, fixed[phase].begin());
  }
  fold_run<T>(kernel, fixed, run);
  return true;
}

/// For a target with at least one element.
template <class T, Direction Towards, class Kernel, class... Common>
void sweep(const Windows& windows, const Kernel& kernel, Common... common) {
  const RowLinks<T, Towards> rows(windows);
  parallel_for(rows.count(), rows.cost(), [&](std::int64_t begin, std::int64_t end) {
    rows.for_each_run(begin, end, [&](View<View<Link<T>>> phases, const Run& run) {
      if (!(fold_unrolled(common, kernel, phases, run) || ...)) fold_run<T>(kernel, phases, run);
    });
  });
}

}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
