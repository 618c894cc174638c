// A matrix in compressed rows, and how a function's derivatives get there.
#pragma once

#include <ebb/detail/jacobians/linear_map.h>
#include <ebb/detail/jacobians/sparse_products.h>

namespace ebb {
namespace detail {
struct SparseAccess;
}

/// Row i has the entries from `row_starts()[i]` up to `row_starts()[i + 1]`, in ascending order of column. An entry may
/// be zero. The object also keeps the work of finding and colouring its pattern, for the next operator that fills it.
template <class T>
class SparseMatrix {
 public:
  std::size_t rows() const { return static_cast<std::size_t>(pattern().rows()); }
  std::size_t columns() const { return static_cast<std::size_t>(pattern().columns); }
  const std::vector<int>& row_starts() const { return pattern().starts; }
  const std::vector<int>& column_indices() const { return pattern().indices; }
  const std::vector<T>& values() const { return values_; }

  /// Zero where there is no entry.
  T operator()(std::size_t row, std::size_t column) const {
    if (row >= rows() || column >= columns()) throw std::out_of_range("ebb::SparseMatrix: there is no such element");
    const int* end = pattern().end(static_cast<int>(row));
    const int* found = std::lower_bound(pattern().begin(static_cast<int>(row)), end, static_cast<int>(column));
    return found != end && *found == static_cast<int>(column) ? values_[found - pattern().indices.data()] : 0;
  }

  /// The products that the check of the pattern takes. The entries then take one fewer, or two where floats are used.
  std::size_t products() const { return plan_.colouring.count + plan_.long_rows.size() + probes_; }
  /// How often the pattern has changed, its first finding included. A symbolic factorisation holds while this stays.
  std::size_t patterns() const { return patterns_; }

 private:
  friend struct detail::SparseAccess;

  const detail::Pattern& pattern() const { return is_transposed_ ? untransposed_ : plan_.pattern; }

  template <class Map>
  void fill(Map& map) {
    // Without forward mode, it is the transpose that is compressed.
    const bool is_forward = Map::forward_width() > 0;
    const detail::Products<Map> products(map, is_forward);
    const detail::Products<Map> other(map, Map::kIsSymmetric && is_forward);
    const detail::Products<Map>* transpose = is_forward || Map::kIsSymmetric ? &other : nullptr;
    const bool is_transposed = !is_forward && !Map::kIsSymmetric;
    const bool fits = patterns_ > 0 && is_transposed == is_transposed_ &&
                      (transpose != nullptr || plan_.long_rows.empty()) && plan_.pattern.rows() == products.rows() &&
                      plan_.pattern.columns == products.columns();
    const detail::Products<Map> other_structure = other.structural();
    const detail::Products<Map>* transposed_structure = transpose != nullptr ? &other_structure : nullptr;
    if (!fits || !detail::holds(plan_, products.structural(), transposed_structure))
      adopt(detail::find_pattern(products.structural(), transposed_structure), fits, is_transposed,
            transpose != nullptr);
    probes_ = static_cast<std::size_t>(detail::probes_for(products).second);
    detail::evaluate(plan_, products, transpose, is_transposed_ ? transposed_values_.data() : values_.data());
    for (std::size_t i = 0; i < sources_.size(); ++i) values_[i] = transposed_values_[sources_[i]];
  }

  void adopt(detail::Pattern found, bool fits, bool is_transposed, bool has_transpose) {
    // Keeping old entries settles a pattern that goes to and fro, but must not fill one that keeps moving.
    if (fits) {
      detail::Pattern both = found.merged(plan_.pattern);
      if (both.indices.size() == plan_.pattern.indices.size()) return;
      if (both.indices.size() <= 2 * found.indices.size()) found = std::move(both);
    }
    SparseMatrix made;
    made.plan_ = detail::Compression(std::move(found), has_transpose);
    made.is_transposed_ = is_transposed;
    if (is_transposed) made.untransposed_ = made.plan_.pattern.transposed(&made.sources_);
    made.values_.resize(made.plan_.pattern.indices.size());
    made.transposed_values_.resize(made.sources_.size());
    made.patterns_ = patterns_ + 1;
    *this = std::move(made);
  }

  std::vector<T> values_;
  detail::Compression plan_;
  std::size_t patterns_ = 0;
  std::size_t probes_ = 1;
  bool is_transposed_ = false;
  detail::Pattern untransposed_;
  std::vector<int> sources_;  ///< Of each entry, among those of the transpose.
  std::vector<T> transposed_values_;
};

namespace detail {

struct SparseAccess {
  template <class T, class Map>
  static void fill(SparseMatrix<T>& matrix, Map& map) {
    matrix.fill(map);
  }
};

template <auto F, bool IsHessian, class T, class... Arguments>
static ResultOf<F> fill_sparse(SparseMatrix<T>& matrix, Arguments&&... arguments) {
  PortsFor<F, Arguments...> ports{{arguments}...};
  Scratch<T> scratch;
  LinearMap<F, T, IsHessian, decltype(ports), /*IsTraced=*/true> map(ports, scratch);
  map.measure();
  SparseAccess::fill(matrix, map);
  return map.finish();
}

}  // namespace detail
}  // namespace ebb
