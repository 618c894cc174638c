// What lets a Tensor be differentiated as one value.
#pragma once

#include <ebb/detail/late.h>
#include <ebb/tensor/elementwise.h>

#include <utility>

namespace ebb::detail {

template <class T>
struct WholeTraits<Tensor<T>> {
  static void check(const Tensor<T>& cotangent, const Shape& shape) {
    if (!cotangent.is_null() && cotangent.shape() != shape) check_cotangent("derivative", cotangent.shape(), shape);
  }

  static void add(Tensor<T>& sum, Tensor<T> term) {
    if (term.is_null()) return;
    // The sum is formed in whichever of the two can be overwritten.
    if (!TensorAccess::owns_elements(sum) && !is_exposed(sum)) std::swap(sum, term);
    add_scaled(sum, T{1}, term);
  }
  static void add(Tensor<T>& sum, T scale, const Tensor<T>& term) {
    if (!is_differentiated()) return add_scaled(sum, scale, term);
    if (!term.is_null()) sum = sum.is_null() ? scale * term : sum + scale * term;
  }

  static bool is_exposed(const Tensor<T>& x) { return TensorAccess::is_exposed(x); }
  static Tensor<T> alias(const Tensor<T>& x) { return TensorAccess::alias(x); }
  static const Buffer& storage(const Tensor<T>& x) { return TensorAccess::buffer(x); }

  static Tensor<T> shaped_null(const Shape& shape) { return TensorAccess::blank<T>(shape); }

  static Tensor<T> from_elements(const Shape& shape, const T* elements) {
    return TensorAccess::copy_of(shape, elements, element_count("Tensor", shape));
  }

  static T* writable(Tensor<T>& x) {
    // Only this way to the elements is one that a derivative can follow.
    if (is_differentiated()) return x.data();
    if (x.size() > 0 && !is_exposed(x) && !TensorAccess::owns_elements(x))
      x = from_elements(x.shape(), std::as_const(x).data());
    return TensorAccess::elements(x);
  }
};

}  // namespace ebb::detail
