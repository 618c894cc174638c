// The derivatives of a = u diag(w) v^T, where a has at least as many rows as columns. With e = u^T da v,
//   du = u (f + g) + r diag(w)^-1;  dv = v (f - g);  r = da v - u e.
// Here f and dw come from the symmetric part of e, just as for eigenvalues, and g(i, j) is its skew part over
// w(i) + w(j). So ties matter only to f, which cancels in the polar factor u v^T.
//
// Any further columns of u, `rest`, only have to stay orthogonal: drest = -u diag(w)^-1 r^T rest.
#pragma once

#include <ebb/derivatives/linear/ties.h>

#include <memory>
#include <tuple>

namespace ebb::linear {

/// Where values are tied it changes them and their vectors, as Ties says. The vectors are column-major, with no gaps.
template <class Engine, class T>
class SingularSpectrum : Blocks<Engine, T> {
 public:
  /// The values descend. Ties are to be split for pull(), if the program can see any vectors.
  SingularSpectrum(T* values, View<T> u, View<T> v, bool splits)
      : ties_(Values::Singular, v.cols, values, Ties<T>::kEpsilon), u_(Dense<T>::copy_of(u)), v_(Dense<T>::copy_of(v)) {
    if (splits) ties_.split(values, {u, v, u_.view(), v_.view()});
  }

  void push(Input<T> da, View<T> whole_u, View<T> v, T* dvalues, View<T> whole_du, View<T> dv) const {
    const Index n = v.cols;
    const View<T> u = leading(whole_u);
    const View<T> du = leading(whole_du);
    auto storage = Dense<T>::zeros(Shape::by_columns(u.rows + 2 * n, n, 0));
    const View<T> r = storage.view().block(0, 0, u.rows, n);
    const View<T> e = storage.view().block(u.rows, 0, n, n);
    const View<T> f = storage.view().block(u.rows + n, 0, n, n);
    const auto project = [&] {
      clear(storage.view());
      multiply(1, da, v, r);
      multiply(1, u.transposed(), r, e);
      for_each_element(f, [&](Index i, Index j) { f(i, j) = (e(i, j) + e(j, i)) / 2; });
    };
    project();
    if (ties_.align(f, {u, v})) project();
    const T change = largest_of(r.data, storage.view().span());
    ties_.push(f, change, dvalues);
    multiply(-1, u, e, r);
    for (Index j = 0; j < n; ++j)
      if (is_kink(j) && leaves_zero(r, e, j, change)) dvalues[j] = Ties<T>::kUndefined;

    for (Index j = 0; j < n; ++j) {
      e(j, j) = 0;
      for (Index i = 0; i < j; ++i) e(j, i) = -(e(i, j) = skew_over_sum(e, i, j));
    }
    clear(whole_du);
    clear(dv);
    for_each_element(
        f, [&](Index i, Index j) { std::tie(f(i, j), e(i, j)) = std::pair(f(i, j) + e(i, j), f(i, j) - e(i, j)); });
    multiply(1, u, f, du);
    multiply(1, v, e, dv);
    if (u.rows == n) return;
    for_each_element(r, [&](Index i, Index j) { du(i, j) += r(i, j) = ties_.over_gap(r(i, j), ties_.value(j)); });
    if (whole_u.cols > n) push_rest(u, r, rest(whole_u), ties_.spin(change), rest(whole_du));
  }

  /// Adds to `da`, and spoils `whole_du`.
  void pull(const T* dvalues, View<T> whole_du, Input<T> dv, View<T> da) const {
    const View<const T> u = leading(u_.view());
    const View<const T> v = v_.view();
    const View<T> du = leading(whole_du);
    const Index n = v.cols;
    auto storage = Dense<T>::zeros(Shape::by_columns(n, 2 * n + 1, 0));
    const View<T> e = storage.view().block(0, 0, n, n);
    const View<T> g = storage.view().block(0, n, n, n);
    T* const weights = &storage.view()(0, 2 * n);
    for (Index j = 0; j < n; ++j) weights[j] = largest_of(&du(0, j), du.rows) + largest_of(&dv(0, j), n);
    if (largest_of(weights, n) != 0) {
      multiply(1, u.transposed(), du, e);
      multiply(1, v.transposed(), dv, g);
      for_each_element(
          e, [&](Index i, Index j) { std::tie(e(i, j), g(i, j)) = std::pair(e(i, j) + g(i, j), e(i, j) - g(i, j)); });
    }
    ties_.pull(dvalues, weights, e);
    for (Index j = 0; j < n; ++j) {
      if (is_kink(j) && std::abs(dvalues[j]) > Ties<T>::kGap * largest_of(dvalues, n)) e(j, j) = Ties<T>::kUndefined;
      for (Index i = 0; i < j; ++i) {
        const T skew = weights[i] + weights[j] == 0 ? 0 : skew_over_sum(g, i, j);
        e(i, j) += skew;
        e(j, i) -= skew;
      }
    }

    // From here du is the adjoint of r, and then of da v.
    if (whole_du.cols > n) pull_rest(rest(whole_du), du);
    if (u.rows > n && largest_of(du.data, du.span()) != 0) {
      for_each_element(
          du, [&](Index i, Index j) { du(i, j) = du(i, j) == 0 ? 0 : ties_.over_gap(du(i, j), ties_.value(j)); });
      multiply(-1, u.transposed(), du, e);
    } else {
      clear(du);
    }
    multiply(1, u, e, du);
    multiply(1, du, v.transposed(), da);
  }

 private:
  using Blocks<Engine, T>::multiply;

  static void clear(View<T> x) { std::fill_n(x.data, x.span(), T(0)); }

  template <class U>
  View<U> leading(const View<U>& u) const {
    return u.block(0, 0, u.rows, v_.view().cols);
  }
  template <class U>
  View<U> rest(const View<U>& u) const {
    return u.block(0, v_.view().cols, u.rows, u.cols - v_.view().cols);
  }

  T skew_over_sum(Input<T> e, Index i, Index j) const {
    return ties_.over_gap((e(i, j) - e(j, i)) / 2, ties_.value(i) + ties_.value(j));
  }

  /// Whether a value is a zero with no derivative. The only zero of a square matrix takes the side that the signs of
  /// its vectors give, which is right wherever the program also corrects for those.
  bool is_kink(Index j) const {
    const Index n = v_.view().cols;
    const bool is_alone = u_.view().rows == n && (n == 1 || !ties_.is_negligible(ties_.value(n - 2)));
    return ties_.is_negligible(ties_.value(j)) && !is_alone;
  }

  bool leaves_zero(Input<T> r, Input<T> e, Index j, T change) const {
    return largest_of(&r(0, j), r.rows) + largest_of(&e(j, j), e.rows - j) > Ties<T>::kGap * change;
  }

  static void push_rest(Input<T> u, Input<T> scaled_r, Input<T> rest, T spin, View<T> drest) {
    auto along = Dense<T>::zeros(Shape::by_columns(u.cols, rest.cols, 0));
    multiply(1, scaled_r.transposed(), rest, along.view());
    multiply(-1, u, along.view(), drest);
    for (Index j = 1; j < rest.cols; ++j) {
      for (Index i = 0; i < rest.rows; ++i) {
        drest(i, j) += spin * rest(i, j - 1);
        drest(i, j - 1) -= spin * rest(i, j);
      }
    }
  }

  void pull_rest(Input<T> drest, View<T> du) const {
    const T weight = largest_of(drest.data, drest.span());
    if (weight == 0) return;
    const Index n = du.cols;
    auto storage = Dense<T>::zeros(Shape::by_columns(drest.cols, n + drest.cols, 0));
    multiply(1, drest.transposed(), u_.view(), storage.view());
    const View<T> along = leading(storage.view());
    const View<T> turn = rest(storage.view());
    for_each_element(turn, [&](Index i, Index j) {
      if (!Ties<T>::ignores_basis(turn(i, j) - turn(j, i), weight)) along(0, 0) = Ties<T>::kUndefined;
    });
    multiply(-1, rest(u_.view()), along, du);
  }

  Ties<T> ties_;
  Dense<T> u_;
  Dense<T> v_;
};

struct SvdRequest {
  Index rows;
  Index cols;
  Index u_cols;
  Index v_cols;
  bool shows_vectors;
};

/// What the rule for `decompose` returns, which reads `a` and writes the rest. All are column-major, with no gaps.
template <class Engine, class T, class Decompose>
auto singular_rule(SvdRequest request, const T* a, T* values, T* u, T* v, Decompose decompose) {
  const Shape of_a = Shape::by_columns(request.rows, request.cols, request.rows);
  const Shape of_u = Shape::by_columns(request.rows, request.u_cols, request.rows);
  const Shape of_v = Shape::by_columns(request.cols, request.v_cols, request.cols);
  const Shadow<T> da = reads(a, of_a.span());
  const Shadow<T> dvalues = writes(values, std::min(request.rows, request.cols));
  const Shadow<T> du = writes(u, of_u.span());
  const Shadow<T> dv = writes(v, of_v.span());
  const auto result = decompose();

  // A wide matrix is the transpose of a tall one, whose u is its v.
  const bool is_tall = request.rows >= request.cols;
  const Shape tall = is_tall ? of_a : of_a.transposed();
  const auto longer = [=](T* left, T* right) { return is_tall ? View(left, of_u) : View(right, of_v); };
  const auto shorter = [=](T* left, T* right) { return is_tall ? View(right, of_v) : View(left, of_u); };
  const bool splits = request.shows_vectors && !detail::Declarations::sweep().is_forward();
  const auto spectrum =
      std::make_shared<const SingularSpectrum<Engine, T>>(values, longer(u, v), shorter(u, v), splits);
  const auto differential = [=] {
    spectrum->push({da.data(), tall}, longer(u, v), shorter(u, v), dvalues.data(), longer(du.data(), dv.data()),
                   shorter(du.data(), dv.data()));
  };
  return with_derivatives(result, differential, [=, spectrum = spectrum] {
    spectrum->pull(dvalues.data(), longer(du.data(), dv.data()), shorter(du.data(), dv.data()), {da.data(), tall});
  });
}

}  // namespace ebb::linear
