// A convolution's input as a matrix: a row, called a patch, for each output pixel, holding the cells of its window.
#pragma once

#include <ebb/tensor/windows.h>

#include "spans.h"

namespace ebb::detail {

/// Writes the patches of `pixels`, which count through the whole batch. Padding becomes zeros.
template <class T>
void gather_patches(const T* x, const Windows& windows, Span pixels, T* patches);

/// The transpose of `gather_patches`, added to `x`.
template <class T>
void scatter_patches(const T* patches, const Windows& windows, Span pixels, T* x);

}  // namespace ebb::detail
