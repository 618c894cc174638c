// Convolution by oneDNN's direct kernels, which need no patch matrix. On layers with few channels, where building and
// packing that matrix costs as much as multiplying by it, they are 1.5 to 3 times as fast.
#pragma once

#include <ebb/tensor/tensor.h>
#include <ebb/tensor/windows.h>

#include <cstdint>
#include <optional>

namespace ebb::detail {

/// Which of a convolution's three tensors is to be computed from the other two.
enum class ConvRole : std::uint8_t { input, filter, output };

/// Null for the one that is to be computed.
template <class T>
struct ConvOperands {
  const T* input;
  const T* filter;
  const T* output;
};

/// Gives nothing where oneDNN has no direct kernel, or the work is too little to repay setting one up.
std::optional<Tensor<float>> convolve_directly(ConvRole wanted, ConvOperands<float> operands, const Shape& filter,
                                               const Windows& windows);

/// oneDNN has no kernels for double.
inline std::optional<Tensor<double>> convolve_directly(ConvRole /*wanted*/, ConvOperands<double> /*operands*/,
                                                       const Shape& /*filter*/, const Windows& /*windows*/) {
  return std::nullopt;
}

}  // namespace ebb::detail
