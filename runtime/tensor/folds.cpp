#include "folds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "folds.cpp"
#include <hwy/foreach_target.h>

#include "dispatch.h"
#include "lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

/// Only the value matters here, so this needs no blend. Clang would turn one into a masked store, which is slow on AMD.
template <Fold How, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (How == Fold::sum) {
    return hn::Add(a, b);
  } else {
    const V extreme = How == Fold::max ? hn::Max(a, b) : hn::Min(a, b);
    if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
      // A lane of all ones is a NaN.
      return hn::Or(extreme, hn::VecFromMask(hn::DFromV<V>(), hn::Or(hn::IsNaN(a), hn::IsNaN(b))));
    }
    return extreme;
  }
}

/// Four vectors, `stride` apart, as a tree: only one step in four then waits for the running result.
template <Fold How, class D>
HWY_INLINE hn::Vec<D> combine_four(D d, const hn::TFromD<D>* x, std::int64_t stride) {
  return combine<How>(combine<How>(hn::LoadU(d, x), hn::LoadU(d, x + stride)),
                      combine<How>(hn::LoadU(d, x + (2 * stride)), hn::LoadU(d, x + (3 * stride))));
}

template <Fold How, class T>
T fold_run(const T* x, std::int64_t count) {
  const Wide<T> d;
  const Single<T> one;
  constexpr std::int64_t width = lanes<Wide<T>>;
  auto result = hn::LoadU(one, x);
  std::int64_t i = 1;
  if (count >= width) {
    auto partial = hn::LoadU(d, x);
    for (i = width; i + (4 * width) <= count; i += 4 * width) {
      partial = combine<How>(partial, combine_four<How>(d, x + i, width));
    }
    for (; i + width <= count; i += width) partial = combine<How>(partial, hn::LoadU(d, x + i));
    std::array<T, width> parts{};
    hn::StoreU(partial, d, parts.data());
    result = hn::LoadU(one, parts.data());
    for (std::int64_t lane = 1; lane < width; ++lane) result = combine<How>(result, hn::LoadU(one, &parts[lane]));
  }
  for (; i < count; ++i) result = combine<How>(result, hn::LoadU(one, x + i));
  return hn::GetLane(result);
}

/// Goes along the rows, in memory order, and keeps the running results in `y`.
template <Fold How, class T>
void fold_rows(const T* x, std::int64_t rows, std::int64_t stride, std::int64_t columns, T* y) {
  std::copy_n(x, columns, y);
  std::int64_t row = 1;
  for (; row + 4 <= rows; row += 4) {
    for_each_vector<T>(columns, [=](auto d, std::int64_t i) {
      hn::StoreU(combine<How>(hn::LoadU(d, y + i), combine_four<How>(d, x + (row * stride) + i, stride)), d, y + i);
    });
  }
  for (; row < rows; ++row) {
    for_each_vector<T>(columns, [=](auto d, std::int64_t i) {
      hn::StoreU(combine<How>(hn::LoadU(d, y + i), hn::LoadU(d, x + (row * stride) + i)), d, y + i);
    });
  }
}

/// Folds tiles, then their results. That bounds the rounding error of a long sum and gives threads work when there is
/// one result, while the order of additions depends on the shape alone.
template <Fold How, class T>
void fold_tiles(const T* x, FoldExtents extents, T* y) {
  const std::int64_t reduced = extents.reduced;
  const std::int64_t inner = extents.inner;
  const std::int64_t tile_rows = std::min<std::int64_t>(reduced, inner == 1 ? 8192 : 256);
  const std::int64_t tile_columns = std::min<std::int64_t>(inner, 2048);
  const std::int64_t down = divide_up(reduced, tile_rows);
  const std::int64_t across = divide_up(inner, tile_columns);
  const Buffer partials = down == 1 ? Buffer() : Buffer(extents.outer * down * inner * sizeof(T));
  T* target = down == 1 ? y : partials.as<T>();
  parallel_for(extents.outer * down * across, tile_rows * tile_columns, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t tile = begin; tile < end; ++tile) {
      const std::int64_t band = tile / across;
      const std::int64_t row = band % down * tile_rows;
      const std::int64_t column = tile % across * tile_columns;
      const T* source = x + (((band / down * reduced) + row) * inner) + column;
      const std::int64_t rows = std::min(tile_rows, reduced - row);
      if (inner == 1) {
        target[band] = fold_run<How>(source, rows);
      } else {
        fold_rows<How>(source, rows, inner, std::min(tile_columns, inner - column), target + (band * inner) + column);
      }
    }
  });
  if (down > 1) fold_tiles<How>(partials.as<const T>(), {extents.outer, down, inner}, y);
}

template <class T>
void fold_kernel(Fold fold, const T* x, FoldExtents extents, T* y) {
  switch (fold) {
    case Fold::sum: return fold_tiles<Fold::sum>(x, extents, y);
    case Fold::min: return fold_tiles<Fold::min>(x, extents, y);
    case Fold::max: return fold_tiles<Fold::max>(x, extents, y);
  }
}

/// Of the record for one index of the outer axis.
template <class T>
std::int64_t slice_bytes(FoldExtents extents) {
  return extents.inner == 1 ? Record<T>::bytes(extents.reduced) : extents.reduced * Record<T>::bytes(extents.inner);
}

template <class V>
HWY_INLINE auto shares_in(V x, V result) {
  return hn::Or(hn::Eq(x, result), hn::IsNaN(result));
}

template <class T>
T tie_count(T result, std::int64_t ties) {
  return std::isnan(result) ? result : static_cast<T>(ties);
}

template <class T>
T mark_run(const T* x, std::int64_t count, T result, Record<T> record) {
  std::int64_t ties = 0;
  for_each_vector<T>(count, [&](auto d, std::int64_t i) {
    const auto tied = shares_in(hn::LoadU(d, x + i), hn::Set(d, result));
    ties += hn::CountTrue(d, tied);
    record.write(d, tied);
  });
  return tie_count(result, ties);
}

/// Marks `Rows` rows together, so that they share the loads of the results and the update of the tallies.
template <int Rows, class T>
void mark_band(const T* x, std::int64_t columns, const T* results, Record<T> record, hwy::MakeUnsigned<T>* tallies) {
  std::array<Record<T>, Rows> records{};
  for (int row = 0; row < Rows; ++row) records[row] = record.after_rows(row, columns);
  for_each_vector<T>(columns, [&](auto d, std::int64_t i) {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto result = hn::LoadU(d, results + i);
    auto tally = hn::LoadU(du, tallies + i);
    HWY_UNROLL(Rows)
    for (int row = 0; row < Rows; ++row) {
      const auto tied = shares_in(hn::LoadU(d, x + (row * columns) + i), result);
      tally = hn::Sub(tally, hn::BitCast(du, hn::VecFromMask(d, tied)));
      records[row].write(d, tied);
    }
    hn::StoreU(tally, du, tallies + i);
  });
}

/// Tallies in integers, because a float stops counting at 2^24.
template <class T>
void mark_rows(const T* x, std::int64_t rows, std::int64_t columns, const T* results, Record<T> record, T* counts) {
  const Buffer scratch(columns * sizeof(T));
  auto* tallies = scratch.as<hwy::MakeUnsigned<T>>();
  std::fill_n(tallies, columns, 0);
  std::int64_t row = 0;
  for (; row + 4 <= rows; row += 4) {
    mark_band<4>(x + (row * columns), columns, results, record.after_rows(row, columns), tallies);
  }
  for (; row < rows; ++row)
    mark_band<1>(x + (row * columns), columns, results, record.after_rows(row, columns), tallies);
  for (std::int64_t i = 0; i < columns; ++i) counts[i] = tie_count(results[i], tallies[i]);
}

/// Marks each group of slices right after folding it, while it is in the cache, so the input is loaded only once.
template <class T>
Buffer fold_with_ties_kernel(Fold fold, const T* x, FoldExtents extents, T* y, T* counts) {
  const std::int64_t reduced = extents.reduced;
  const std::int64_t inner = extents.inner;
  const std::int64_t bytes = slice_bytes<T>(extents);
  const std::int64_t group = divide_up(512, reduced * inner);
  Buffer record((extents.outer * bytes) + Record<T>::slack);
  parallel_for(extents.outer, reduced * inner, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin; first < end; first += group) {
      const std::int64_t last = std::min(end, first + group);
      fold_kernel(fold, x + (first * reduced * inner), {last - first, reduced, inner}, y + (first * inner));
      for (std::int64_t slice = first; slice < last; ++slice) {
        const T* source = x + (slice * reduced * inner);
        const Record<T> masks{record.as<std::uint8_t>() + (slice * bytes)};
        if (inner == 1) {
          counts[slice] = mark_run(source, reduced, y[slice], masks);
        } else {
          mark_rows(source, reduced, inner, y + (slice * inner), masks, counts + (slice * inner));
        }
      }
    }
  });
  return record;
}

template <class T>
void spread_slice(const T* shares, Record<T> record, std::int64_t reduced, std::int64_t inner, Sink<T> dx) {
  if (inner == 1) {
    return write_each(dx, reduced, [&, share = *shares](auto d, std::int64_t /*i*/) {
      return hn::IfThenElseZero(record.read(d), hn::Set(d, share));
    });
  }
  for (std::int64_t row = 0; row < reduced; ++row) {
    write_each(dx + (row * inner), inner,
               [&](auto d, std::int64_t i) { return hn::IfThenElseZero(record.read(d), hn::LoadU(d, shares + i)); });
  }
}

template <class T>
void spread_kernel(const T* shares, const Buffer& record, FoldExtents extents, Sink<T> dx) {
  const std::int64_t bytes = slice_bytes<T>(extents);
  const std::int64_t size = extents.reduced * extents.inner;
  parallel_for(extents.outer, size, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t slice = begin; slice < end; ++slice) {
      spread_slice(shares + (slice * extents.inner), Record<T>{record.as<std::uint8_t>() + (slice * bytes)},
                   extents.reduced, extents.inner, dx + (slice * size));
    }
  });
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {

template <class T>
void fold_middle(Fold fold, const T* x, FoldExtents extents, T* y) {
  EBB_DISPATCH(fold_kernel<T>)(fold, x, extents, y);
}

template <class T>
Buffer fold_middle_with_ties(Fold fold, const T* x, FoldExtents extents, T* y, T* counts) {
  return EBB_DISPATCH(fold_with_ties_kernel<T>)(fold, x, extents, y, counts);
}

template <class T>
void spread_middle(const T* shares, const Buffer& record, FoldExtents extents, Sink<T> dx) {
  EBB_DISPATCH(spread_kernel<T>)(shares, record, extents, dx);
}

template void fold_middle(Fold, const float*, FoldExtents, float*);
template void fold_middle(Fold, const double*, FoldExtents, double*);
template void fold_middle(Fold, const std::int32_t*, FoldExtents, std::int32_t*);
template Buffer fold_middle_with_ties(Fold, const float*, FoldExtents, float*, float*);
template Buffer fold_middle_with_ties(Fold, const double*, FoldExtents, double*, double*);
template void spread_middle(const float*, const Buffer&, FoldExtents, Sink<float>);
template void spread_middle(const double*, const Buffer&, FoldExtents, Sink<double>);

}  // namespace ebb::detail
#endif
