// The derivatives of a = v diag(w) v^T, for a symmetric matrix of which the lower triangle is read.
#pragma once

#include <ebb/derivatives/linear/ties.h>

namespace ebb::linear {

/// Where values are tied it changes them and their vectors, as Ties says. All arrays are column-major, with no gaps.
template <class Engine, class T>
class Spectrum : Blocks<Engine, T> {
 public:
  /// The values ascend. `accuracy` is their error, relative to the largest. Ties are to be split for pull(), if the
  /// program can see the vectors.
  Spectrum(Index size, T* values, T* vectors, T accuracy, bool splits)
      : shape_(Shape::by_columns(size, size, size)),
        ties_(Values::Eigenvalues, size, values, accuracy),
        vectors_(Dense<T>::copy_of({vectors, shape_})) {
    if (splits) ties_.split(values, {vectors_.view(), View(vectors, shape_)});
  }

  void push(const T* da, T* vectors, T* dvalues, T* dvectors) const {
    const View<T> v(vectors, shape_);
    auto change = Dense<T>::zeros(shape_);
    const View<T> e = change.view();
    const View<const T> lower(da, shape_);
    const auto project = [&] {
      for_each_element(e, [&](Index i, Index j) { e(i, j) = lower(std::max(i, j), std::min(i, j)); });
      change_basis(v, e);
    };
    project();
    if (ties_.align(e, {v})) project();
    ties_.push(e, largest_of(e.data, e.span()), dvalues);
    std::fill_n(dvectors, e.span(), T(0));
    Spectrum::multiply(1, v, e, {dvectors, shape_});
  }

  void pull(const T* dvalues, const T* dvectors, T* da) const {
    auto change = Dense<T>::zeros(shape_);
    const View<T> e = change.view();
    const Index size = e.rows;
    std::vector<T> weights;
    weights.reserve(static_cast<std::size_t>(size));
    for (Index j = 0; j < size; ++j) weights.push_back(largest_of(dvectors + j * size, size));
    if (largest_of(weights.data(), size) != 0)
      Spectrum::multiply(1, vectors_.view().transposed(), {dvectors, shape_}, e);
    ties_.pull(dvalues, weights.data(), e);
    change_basis(vectors_.view().transposed(), e);
    const View<T> lower(da, shape_);
    for_each_element(e, [&](Index i, Index j) { lower(std::max(i, j), std::min(i, j)) += e(i, j); });
  }

 private:
  /// e = v^T e v
  void change_basis(Input<T> v, View<T> e) const {
    auto half = Dense<T>::zeros(shape_);
    Spectrum::multiply(1, e, v, half.view());
    std::fill_n(e.data, e.span(), T(0));
    Spectrum::multiply(1, v.transposed(), half.view(), e);
  }

  Shape shape_;
  Ties<T> ties_;
  Dense<T> vectors_;
};

/// What the rule for `decompose` returns, which reads `a` and writes the values and the vectors.
template <class Engine, class T, class Decompose>
auto spectrum_rule(Index size, const T* a, T* values, T* vectors, T accuracy, bool shows_vectors, Decompose decompose) {
  const Shadow<T> da = reads(a, size * size);
  const Shadow<T> dvalues = writes(values, size);
  const Shadow<T> dvectors = writes(vectors, size * size);
  const auto result = decompose();
  const bool splits = shows_vectors && !detail::Declarations::sweep().is_forward();
  const Spectrum<Engine, T> spectrum(size, values, vectors, accuracy, splits);
  return with_derivatives(
      result, [=] { spectrum.push(da.data(), vectors, dvalues.data(), dvectors.data()); },
      [spectrum, da, dvalues, dvectors] { spectrum.pull(dvalues.data(), dvectors.data(), da.data()); });
}

}  // namespace ebb::linear
