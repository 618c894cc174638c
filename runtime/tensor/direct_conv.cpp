#include "direct_conv.h"

#include <algorithm>
#include <array>
#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>
#include <utility>

#include "output.h"
#include "shapes.h"

namespace ebb::detail {
namespace {

using Dims = dnnl::memory::dims;
using Layout = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

/// A convolution in oneDNN's terms, which list channels before the spatial axes whatever the order in memory.
struct Problem {
  Problem(const Shape& filter_shape, const Windows& windows) {
    const std::size_t spatial = filter_shape.size() - 2;
    Dims input_dims{windows.input[0], windows.input.back()};
    Dims output_dims{windows.output[0], windows.output.back()};
    Dims filter_dims{windows.output.back(), windows.input.back()};
    for (std::size_t i = 3 - spatial; i < 3; ++i) {
      const WindowAxis& axis = windows.axes[i];
      input_dims.push_back(axis.input);
      output_dims.push_back(axis.output);
      filter_dims.push_back(axis.window);
      strides.push_back(axis.stride);
      before.push_back(axis.padding_before);
      const std::int64_t reach = ((axis.output - 1) * axis.stride) + axis.window - axis.padding_before;
      after.push_back(std::max<std::int64_t>(reach - axis.input, 0));
    }
    constexpr auto f32 = dnnl::memory::data_type::f32;
    const Tag images = std::array{Tag::nwc, Tag::nhwc, Tag::ndhwc}[spatial - 1];
    input = Layout(input_dims, f32, images);
    output = Layout(output_dims, f32, images);
    filter = Layout(filter_dims, f32, std::array{Tag::wio, Tag::hwio, Tag::dhwio}[spatial - 1]);
    any_filter = Layout(filter_dims, f32, Tag::any);
  }

  Layout input;
  Layout output;
  Layout filter;
  Layout any_filter;  ///< Lets a kernel choose.
  Dims strides;
  Dims before;
  Dims after;
};

/// Empty where oneDNN has no kernel at all. A backward primitive is given the `forward` kernel that it goes with.
template <class Primitive, class... Forward>
typename Primitive::primitive_desc find_kernel(const Problem& p, const Forward&... forward) {
  // Scratch memory comes from us, so that it is reused and no two threads share it.
  dnnl::primitive_attr options;
  options.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  constexpr bool may_be_empty = true;
  const auto find = [&](auto... kind) -> typename Primitive::primitive_desc {
#if DNNL_VERSION_MAJOR >= 3
    return {engine(), kind..., p.input,    p.any_filter, p.output,    p.strides,
            p.before, p.after, forward..., options,      may_be_empty};
#else
    return {{kind..., p.input, p.any_filter, p.output, p.strides, p.before, p.after},
            options,
            engine(),
            forward...,
            may_be_empty};
#endif
  };
  if constexpr (sizeof...(forward) == 0)
    return find(dnnl::prop_kind::forward_training, dnnl::algorithm::convolution_direct);
  else
    return find(dnnl::algorithm::convolution_direct);
}

dnnl::primitive_desc choose_kernel(ConvRole wanted, const Problem& problem) {
  auto forward = find_kernel<dnnl::convolution_forward>(problem);
  if (wanted == ConvRole::output || !forward) return std::move(forward);
  if (wanted == ConvRole::input) return find_kernel<dnnl::convolution_backward_data>(problem, forward);
  return find_kernel<dnnl::convolution_backward_weights>(problem, forward);
}

/// Its other kernels are plain loops, or products like our own.
bool is_direct(const dnnl::primitive_desc& kernel) {
  if (!kernel) return false;
  const std::string_view name = kernel.impl_info_str();
  return name.rfind("jit", 0) == 0 || name.rfind("brg", 0) == 0;
}

/// oneDNN counts in `int`. It also generates code for each cell of a window, and may not expect one that is mostly
/// padding, so only ordinary windows go to it.
bool is_suitable(const Shape& filter, const Windows& windows) {
  constexpr double fewest_products = 1 << 20;
  constexpr std::int64_t most_elements = std::int64_t{1} << 28;
  const std::int64_t outputs = product(windows.output);
  const std::int64_t patch_size = product(filter) / filter.back();
  const auto is_ordinary = [](const WindowAxis& axis) {
    return axis.window <= std::min<std::int64_t>(axis.input, 11) && axis.stride <= axis.window;
  };
  return static_cast<double>(outputs) * static_cast<double>(patch_size) >= fewest_products &&
         std::max({product(windows.input), product(filter), outputs}) <= most_elements &&
         std::all_of(windows.axes.begin(), windows.axes.end(), is_ordinary);
}

/// oneDNN has one type for what it reads and what it writes.
dnnl::memory wrap(const Layout& layout, const void* elements) {
  return {layout, engine(), const_cast<void*>(elements)};
}

}  // namespace

std::optional<Tensor<float>> convolve_directly(ConvRole wanted, ConvOperands<float> operands, const Shape& filter,
                                               const Windows& windows) {
  if (!is_suitable(filter, windows)) return std::nullopt;
  const Problem problem(filter, windows);
  const dnnl::primitive_desc kernel = choose_kernel(wanted, problem);
  if (!is_direct(kernel)) return std::nullopt;

  const auto pick = [wanted](auto input, auto weights, auto output) {
    return std::array{input, weights, output}[static_cast<std::size_t>(wanted)];
  };
  Output<float> result("conv", pick(windows.input, filter, windows.output));
  *pick(&operands.input, &operands.filter, &operands.output) = result.data();

  const Layout blocked_layout = wanted == ConvRole::filter ? kernel.diff_weights_desc(0) : kernel.weights_desc(0);
  const Buffer blocked_buffer(blocked_layout.get_size());
  const Buffer scratch(kernel.scratchpad_desc().get_size());
  dnnl::memory plain = wrap(problem.filter, operands.filter);
  dnnl::memory blocked = wrap(blocked_layout, blocked_buffer.as<float>());
  dnnl::stream stream(engine());
  if (wanted != ConvRole::filter) dnnl::reorder(plain, blocked).execute(stream, plain, blocked);
  dnnl::primitive(kernel).execute(
      stream, {{pick(DNNL_ARG_DIFF_SRC, DNNL_ARG_SRC, DNNL_ARG_SRC), wrap(problem.input, operands.input)},
               {pick(DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_WEIGHTS), blocked},
               {pick(DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_DST, DNNL_ARG_DST), wrap(problem.output, operands.output)},
               {DNNL_ARG_SCRATCHPAD, wrap(kernel.scratchpad_desc(), scratch.as<char>())}});
  if (wanted == ConvRole::filter) dnnl::reorder(blocked, plain).execute(stream, blocked, plain);
  stream.wait();
  return result.finish();
}

}  // namespace ebb::detail
