// Small products that run as SIMD kernels, with the adjoints of their operands passed beside them. Unlike a rule, such
// a call costs nothing but its arithmetic: no address is looked up, and no closure is kept.
#pragma once

namespace ebb::detail {

/// Sets or adds to `result` a function that is linear in each of two arrays, of these lengths, and cannot throw.
/// The tool calls Kernel::apply() in its place, and for its derivative one of
///   Kernel::push(d_result, left, d_left, right, d_right)
///   Kernel::pull(d_result, left, d_left, right, d_right)
/// in which the derivatives of a constant are a `nullptr`. Where those cannot serve, it differentiates this body.
template <class Kernel, long ResultLength, long LeftLength, long RightLength, class T>
void bilinear(T* result, const T* left, const T* right) noexcept {
  Kernel::apply_in_loops(result, left, right);
}

}  // namespace ebb::detail
