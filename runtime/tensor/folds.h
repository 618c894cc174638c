// The kernels of reductions, which see every input as (outer, reduced, inner) and fold its middle axis.
#pragma once

#include <ebb/tensor/reductions.h>

#include <cstdint>

#include "output.h"

namespace ebb::detail {

/// All three are positive.
struct FoldExtents {
  std::int64_t outer;
  std::int64_t reduced;
  std::int64_t inner;
};

template <class T>
void fold_middle(Fold fold, const T* x, FoldExtents extents, T* y);

/// `fold_middle`, which also fills `counts` and returns the record, as `Ties` describes them.
template <class T>
Buffer fold_middle_with_ties(Fold fold, const T* x, FoldExtents extents, T* y, T* counts);

template <class T>
void spread_middle(const T* shares, const Buffer& record, FoldExtents extents, Sink<T> dx);

}  // namespace ebb::detail
