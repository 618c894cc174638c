// The derivatives of a = v diag(w) v^T, for a symmetric matrix of which the lower triangle is read. With e = v^T da v,
//   dw(i) = e(i, i);  dv = v f,  where f(i, j) = e(i, j) / (w(j) - w(i)) off the diagonal.
// Where eigenvalues are repeated their vectors have no derivative, and nor has any one of the values, in general. Such
// a derivative is NaN.
#pragma once

#include <ebb/derivatives/linear/blocks.h>

namespace ebb::linear {

template <class Engine, class T>
class Spectrum : Blocks<Engine, T> {
 public:
  /// The values ascend. `accuracy` is their error, relative to the largest.
  Spectrum(Index size, const T* values, const T* vectors, T accuracy)
      : shape_(Shape::by_columns(size, size, size)),
        values_(values, values + size),
        vectors_(Dense<T>::copy_of({vectors, shape_})) {
    const T largest = size > 0 ? std::max(std::abs(values[0]), std::abs(values[size - 1])) : 0;
    equal_values_ = 4 * (std::sqrt(static_cast<T>(size)) + 1) * accuracy * largest;
    // Across a smaller gap, rounding would leave few digits of a vector's derivative.
    equal_for_vectors_ = std::max(equal_values_, 1000 * kEpsilon * largest);
  }

  void push(const T* da, T* dvalues, T* dvectors) const {
    auto change = Dense<T>::zeros(shape_);
    const View<T> e = change.view();
    const View<const T> lower(da, shape_);
    for_each_element(e, [&](Index i, Index j) { e(i, j) = lower(std::max(i, j), std::min(i, j)); });
    change_basis(vectors_.view(), e);
    const T noise = std::sqrt(kEpsilon) * largest_of(e.data, e.span());
    for (Index i = 0; i < e.rows; ++i) {
      dvalues[i] = e(i, i);
      for (Index j = 0; j < e.rows; ++j)
        if (j != i && gap(i, j) <= equal_values_ && std::abs(e(i, j)) + std::abs(e(i, i) - e(j, j)) > noise)
          dvalues[i] = kUndefined;
    }
    const bool moves = noise != 0;
    for_each_element(e, [&](Index i, Index j) { e(i, j) = i == j || !moves ? 0 : over_gap(e(i, j), i, j); });
    std::fill_n(dvectors, e.span(), T(0));
    Spectrum::multiply(1, vectors_.view(), e, {dvectors, shape_});
  }

  void pull(const T* dvalues, const T* dvectors, T* da) const {
    auto change = Dense<T>::zeros(shape_);
    const View<T> e = change.view();
    const Index size = e.rows;
    if (largest_of(dvectors, e.span()) != 0) Spectrum::multiply(1, vectors_.view().transposed(), {dvectors, shape_}, e);
    for (Index j = 0; j < size; ++j) {
      const bool is_used = largest_of(dvectors + j * size, size) != 0;
      for (Index i = 0; i < size; ++i) {
        e(i, j) = i == j ? dvalues[j] : is_used ? over_gap(e(i, j), i, j) : 0;
        const T difference = std::abs(dvalues[i] - dvalues[j]);
        if (gap(i, j) <= equal_values_ && difference > std::cbrt(kEpsilon) * std::abs(dvalues[j]) &&
            difference > std::sqrt(kEpsilon) * largest_of(dvalues, size))
          e(i, j) = kUndefined;
      }
    }
    change_basis(vectors_.view().transposed(), e);
    const View<T> lower(da, shape_);
    for_each_element(e, [&](Index i, Index j) { lower(std::max(i, j), std::min(i, j)) += e(i, j); });
  }

 private:
  static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr T kUndefined = std::numeric_limits<T>::quiet_NaN();

  /// NaN if any is.
  static T largest_of(const T* values, Index count) {
    T largest = 0;
    for (Index i = 0; i < count && !std::isnan(largest); ++i) largest = std::max(std::abs(values[i]), largest);
    return largest;
  }

  T difference(Index i, Index j) const {
    return values_[static_cast<std::size_t>(j)] - values_[static_cast<std::size_t>(i)];
  }
  T gap(Index i, Index j) const { return std::abs(difference(i, j)); }
  T over_gap(T x, Index i, Index j) const { return gap(i, j) > equal_for_vectors_ ? x / difference(i, j) : kUndefined; }

  /// e = v^T e v
  void change_basis(Input<T> v, View<T> e) const {
    auto half = Dense<T>::zeros(shape_);
    Spectrum::multiply(1, e, v, half.view());
    std::fill_n(e.data, e.span(), T(0));
    Spectrum::multiply(1, v.transposed(), half.view(), e);
  }

  Shape shape_;
  std::vector<T> values_;
  Dense<T> vectors_;
  T equal_values_;
  T equal_for_vectors_;
};

}  // namespace ebb::linear
