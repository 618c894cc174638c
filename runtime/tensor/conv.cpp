// Convolution as a product of the patch matrix with the filter, made a cache-sized chunk of patches at a time. The
// whole matrix would be many times the size of the input, and is never built. This serves whatever the direct kernels
// do not.
#include <ebb/tensor/products.h>
#include <ebb/tensor/reductions.h>

#include <algorithm>

#include "direct_conv.h"
#include "gemm.h"
#include "output.h"
#include "parallel.h"
#include "patches.h"
#include "shapes.h"

namespace ebb::detail {
namespace {

/// For the whole batch: a row for each output pixel, a column for each output channel, and a patch's size as depth.
GemmExtents extents_of(const Shape& filter, const Windows& windows) {
  return {product(windows.output) / filter.back(), filter.back(), product(filter) / filter.back()};
}

/// Calls `step(chunk, patches, extents)` over `pixels`, with room for the chunk's patches.
template <class T, class Step>
void for_each_chunk(Span pixels, GemmExtents all, const Step& step) {
  // BLAS repacks the filter for each chunk, so even with large patches a chunk needs enough rows to repay that.
  constexpr std::int64_t cache_bytes = 192 << 10;
  constexpr std::int64_t fewest_rows = 192;
  const auto row_bytes = static_cast<std::int64_t>((all.depth + all.columns) * sizeof(T));
  const std::int64_t rows = std::min(pixels.size(), std::max(fewest_rows, cache_bytes / row_bytes));
  Output<T> patches("conv", {rows, all.depth});
  for (std::int64_t first = pixels.first; first < pixels.last; first += rows) {
    const Span chunk{first, std::min(first + rows, pixels.last)};
    step(chunk, patches.data(), GemmExtents{chunk.size(), all.columns, all.depth});
  }
}

}  // namespace

template <class T>
Tensor<T> convolve(const Tensor<T>& x, const Tensor<T>& filter, const Windows& windows) {
  if (element_count("conv", windows.output) == 0 || filter.size() == 0) return Tensor<T>(windows.output);
  const ConvOperands<T> operands{x.data(), filter.data(), nullptr};
  if (auto y = convolve_directly(ConvRole::output, operands, filter.shape(), windows)) return *y;
  Output<T> output("conv", windows.output);
  T* y = output.data();
  const GemmExtents all = extents_of(filter.shape(), windows);
  parallel_for(all.rows, all.depth + all.columns, [&](std::int64_t begin, std::int64_t end) {
    for_each_chunk<T>({begin, end}, all, [&](Span chunk, T* patches, GemmExtents extents) {
      gather_patches(x.data(), windows, chunk, patches);
      gemm("conv", extents, Transposed::neither, patches, filter.data(), Write::replace,
           y + (chunk.first * all.columns));
    });
  });
  return output.finish();
}

// Windows overlap, so each thread takes whole images. It clears an image just before it first adds to it.
template <class T>
Tensor<T> convolve_to_input(const Tensor<T>& v, const Tensor<T>& filter, const Windows& windows) {
  if (v.size() == 0 || filter.size() == 0) return Tensor<T>(windows.input);
  const ConvOperands<T> operands{nullptr, filter.data(), v.data()};
  if (auto dx = convolve_directly(ConvRole::input, operands, filter.shape(), windows)) return *dx;
  Output<T> output("conv", windows.input);
  T* dx = output.data();
  const GemmExtents all = extents_of(filter.shape(), windows);
  const std::int64_t images = windows.input[0];
  const std::int64_t image_size = output.size() / images;
  const std::int64_t image_pixels = all.rows / images;
  parallel_for(images, image_size + (image_pixels * all.columns), [&](std::int64_t begin, std::int64_t end) {
    std::int64_t cleared = begin;
    const Span pixels{begin * image_pixels, end * image_pixels};
    for_each_chunk<T>(pixels, all, [&](Span chunk, T* patches, GemmExtents extents) {
      gemm("conv", {extents.rows, extents.depth, extents.columns}, Transposed::second,
           v.data() + (chunk.first * all.columns), filter.data(), Write::replace, patches);
      const std::int64_t reached = divide_up(chunk.last, image_pixels);
      std::fill(dx + (cleared * image_size), dx + (reached * image_size), T{0});
      cleared = reached;
      scatter_patches(patches, windows, chunk, dx);
    });
  });
  return output.finish();
}

// Each thread sums over its own pixels, and their sums are then added in order.
template <class T>
Tensor<T> convolve_to_filter(const Tensor<T>& x, const Tensor<T>& v, const Shape& filter, const Windows& windows) {
  if (v.size() == 0 || product(filter) == 0) return Tensor<T>(filter);
  const ConvOperands<T> operands{x.data(), nullptr, v.data()};
  if (auto d_filter = convolve_directly(ConvRole::filter, operands, filter, windows)) return *d_filter;
  const GemmExtents all = extents_of(filter, windows);
  const std::int64_t parts = std::min<std::int64_t>(available_threads(), all.rows);
  Output<T> partials("conv", {parts, product(filter)});
  T* sums = partials.data();
  parallel_for(parts, static_cast<std::int64_t>(x.size() + v.size()) / parts,
               [&](std::int64_t begin, std::int64_t end) {
                 for (std::int64_t part = begin; part < end; ++part) {
                   const Span pixels{all.rows * part / parts, all.rows * (part + 1) / parts};
                   for_each_chunk<T>(pixels, all, [&](Span chunk, T* patches, GemmExtents extents) {
                     gather_patches(x.data(), windows, chunk, patches);
                     gemm("conv", {extents.depth, extents.columns, extents.rows}, Transposed::first, patches,
                          v.data() + (chunk.first * all.columns),
                          chunk.first == pixels.first ? Write::replace : Write::add, sums + (part * product(filter)));
                   });
                 }
               });
  return TensorAccess::with_shape(sum_to(partials.finish(), {product(filter)}), filter);
}

template Tensor<float> convolve(const Tensor<float>&, const Tensor<float>&, const Windows&);
template Tensor<double> convolve(const Tensor<double>&, const Tensor<double>&, const Windows&);
template Tensor<float> convolve_to_input(const Tensor<float>&, const Tensor<float>&, const Windows&);
template Tensor<double> convolve_to_input(const Tensor<double>&, const Tensor<double>&, const Windows&);
template Tensor<float> convolve_to_filter(const Tensor<float>&, const Tensor<float>&, const Shape&, const Windows&);
template Tensor<double> convolve_to_filter(const Tensor<double>&, const Tensor<double>&, const Shape&, const Windows&);

}  // namespace ebb::detail
