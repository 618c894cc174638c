// Truncated Taylor series in one variable.
#pragma once

#include <array>
#include <cstddef>

namespace fuzz {

template <std::size_t N>
struct Series : std::array<double, N> {
  /// The derivative of that order at zero.
  double derivative(std::size_t order) const {
    double found = (*this)[order];
    for (std::size_t k = 2; k <= order; ++k) found *= static_cast<double>(k);
    return found;
  }

  Series with_constant(double constant) const {
    Series changed = *this;
    changed[0] = constant;
    return changed;
  }

  Series differentiated() const {
    Series slope{};
    for (std::size_t k = 1; k < N; ++k) slope[k - 1] = static_cast<double>(k) * (*this)[k];
    return slope;
  }

  Series integrated(double constant) const {
    Series area{{constant}};
    for (std::size_t k = 1; k < N; ++k) area[k] = (*this)[k - 1] / static_cast<double>(k);
    return area;
  }

  /// f(inner), where this is the series of f about the constant term of `inner`.
  template <std::size_t M>
  Series<M> of(const Series<M>& inner) const {
    const Series<M> change = inner.with_constant(0);
    Series<M> sum{};
    for (std::size_t k = M; k-- > 0;) sum = (sum * change).with_constant((*this)[k]);
    return sum;
  }

  friend Series operator+(Series a, const Series& b) {
    for (std::size_t k = 0; k < N; ++k) a[k] += b[k];
    return a;
  }

  friend Series operator*(double factor, Series a) {
    for (double& term : a) term *= factor;
    return a;
  }

  friend Series operator*(const Series& a, const Series& b) {
    Series product{};
    for (std::size_t i = 0; i < N; ++i)
      for (std::size_t j = 0; i + j < N; ++j) product[i + j] += a[i] * b[j];
    return product;
  }
};

}  // namespace fuzz
