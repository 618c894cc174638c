// Finds the pattern of a matrix, and then its entries, from products with it alone.
#pragma once

#include <ebb/detail/jacobians/path_counts.h>
#include <ebb/detail/jacobians/sparsity.h>
#include <ebb/detail/request.h>

namespace ebb::detail {

/// Products with a LinearMap, or with its transpose; or with the matrix that counts the paths behind each entry.
template <class Map>
class Products {
 public:
  using T = typename Map::Element;

  Products(Map& map, bool is_forward) : map_(map), is_forward_(is_forward) {}

  int rows() const { return as_index(is_forward_ ? map_.rows() : map_.columns()); }
  int columns() const { return as_index(is_forward_ ? map_.columns() : map_.rows()); }
  int width() const { return static_cast<int>(is_forward_ ? Map::forward_width() : Map::reverse_width()); }
  /// Of the counts of paths. Zero if the derivative goes through code in which Ebb cannot count them.
  int bits() const { return is_forward_ ? Map::forward_bits() : Map::reverse_bits(); }

  /// Those that show the pattern.
  Products structural() const {
    Products traced = *this;
    traced.counts_paths_ = bits() != 0;
    return traced;
  }

  /// A direction that makes all that depends on it differ from zero, with no chance of cancelling.
  T marker() const {
#if !__FINITE_MATH_ONLY__
    if (!counts_paths_) return std::numeric_limits<T>::quiet_NaN();
#endif
    return 1;
  }
  bool has_marker() const { return counts_paths_ || !__FINITE_MATH_ONLY__; }

  /// `element(j, k)` is that of vector k. Gives the products, side by side.
  template <class Element>
  const T* multiply(Element element) const {
    T* seeds = is_forward_ ? map_.column_shadows() : map_.row_shadows();
    const int count = columns();
    if (width() == 1)
      for (int j = 0; j < count; ++j) seeds[j] = element(j, 0);
    else
      for (int j = 0; j < count; ++j)
        for (int k = 0; k < kDirections; ++k) *seeds++ = element(j, k);
    if (counts_paths_)
      is_forward_ ? map_.template push<true>() : map_.template pull<true>();
    else
      is_forward_ ? map_.push() : map_.pull();
    return is_forward_ ? map_.row_shadows() : map_.column_shadows();
  }

  /// Calls `visit(column, at)` for some columns, where `at(i)` is element i of that column times `scale`.
  template <class Visit>
  void for_each_column(const std::vector<int>& chosen, T scale, Visit visit) const {
    const auto lanes = static_cast<std::size_t>(width());
    for (std::size_t first = 0; first < chosen.size(); first += lanes) {
      const T* found = multiply(
          [&](int j, std::size_t k) { return first + k < chosen.size() && chosen[first + k] == j ? scale : 0; });
      for (std::size_t k = 0; k < lanes && first + k < chosen.size(); ++k)
        visit(chosen[first + k], [&](int i) { return found[static_cast<std::size_t>(i) * lanes + k]; });
    }
  }

 private:
  Map& map_;
  bool is_forward_;
  bool counts_paths_ = false;
};

/// Takes a pattern whose columns stand for blocks of `size` to one for blocks of a quarter of that.
template <class Map>
Pattern refine(const Products<Map>& products, const Pattern& coarse, long size) {
  using T = typename Map::Element;
  const T marker = products.marker();
  const long part = size / 4;
  const Colouring colouring(coarse);
  const int width = products.width();
  std::vector<std::uint8_t> parts(coarse.indices.size());
  for (int first = 0; first < 4 * colouring.count; first += width) {
    const T* found = products.multiply(
        [&](int j, int k) { return 4L * colouring.colours[j / size] + j / part % 4 == first + k ? marker : 0; });
    for (int row = 0; row < coarse.rows(); ++row, found += width)
      for (int entry = coarse.starts[row]; entry < coarse.starts[row + 1]; ++entry)
        for (int k = 0; k < width; ++k)
          if (colouring.colours[coarse.indices[entry]] == (first + k) / 4 && found[k] != 0)
            parts[entry] |= 1U << (first + k) % 4;
  }
  Pattern fine(static_cast<int>((products.columns() + part - 1) / part));
  for (int row = 0; row < coarse.rows(); ++row) {
    for (int entry = coarse.starts[row]; entry < coarse.starts[row + 1]; ++entry)
      for (int k = 0; k < 4; ++k)
        if (const int block = 4 * coarse.indices[entry] + k; (parts[entry] >> k & 1U) != 0 && block < fine.columns)
          fine.indices.push_back(block);
    fine.end_row();
  }
  return fine;
}

/// The chosen columns, in ascending order, as rows of a pattern that has `count` of them.
template <class Map>
Pattern find_columns(const Products<Map>& products, const std::vector<int>& chosen, int count) {
  Pattern found(products.rows());
  products.for_each_column(chosen, products.marker(), [&](int column, auto at) {
    while (found.rows() < column) found.end_row();
    for (int row = 0; row < found.columns; ++row)
      if (at(row) != 0) found.indices.push_back(row);
    found.end_row();
  });
  while (found.rows() < count) found.end_row();
  return found;
}

/// Starts from one block of all the columns, so a matrix with k entries a row needs about 2 k log2(columns) products.
/// Both are structural, and `transpose` may be null. With it, rows that turn out to be long are found by a product
/// each.
template <class Map>
Pattern find_pattern(const Products<Map>& products, const Products<Map>* transpose) {
  // Without a marker, columns could cancel, so each is taken alone.
  if (!products.has_marker()) {
    std::vector<int> all(static_cast<std::size_t>(products.columns()));
    std::iota(all.begin(), all.end(), 0);
    return find_columns(products, all, products.columns()).transposed();
  }
  Pattern pattern(1);
  for (int row = 0; row < products.rows(); ++row) {
    pattern.indices.push_back(0);
    pattern.end_row();
  }
  long size = 4;
  while (size < products.columns()) size *= 4;
  std::vector<int> long_rows;
  for (; size > 1; size /= 4) {
    if (transpose != nullptr) pattern = pattern.without_long_rows(longest_coloured_row(pattern), long_rows);
    pattern = refine(products, pattern, size);
  }
  if (long_rows.empty()) return pattern;

  std::sort(long_rows.begin(), long_rows.end());
  return pattern.merged(find_columns(*transpose, long_rows, pattern.rows()));
}

/// A number below 2^bits that has no relation to its neighbours'.
inline std::uint64_t weight_of(int column, int probe, int bits) {
  std::uint64_t mixed = (2 * static_cast<std::uint64_t>(column) + probe + 1) * 0x9E3779B97F4A7C15U;
  mixed = (mixed ^ mixed >> 32U) * 0xD6E8FEB86659FD93U;
  return (mixed ^ mixed >> 29U) * 0x9E3779B97F4A7C15U >> (64 - bits) | 1U;
}

/// The bits of the weights with which holds() tests a pattern, and how many sets of them it takes.
template <class Map>
std::pair<int, int> probes_for(const Products<Map>& products) {
  const int bits = std::min(products.bits(), std::numeric_limits<typename Map::Element>::digits - 2) - 1;
  return {bits, bits < 32 ? 2 : 1};
}

/// Whether the matrix is known to have no entry outside the pattern. Both products are structural.
///
/// The colours give the counts of paths behind the pattern's entries, and a product with arbitrary weights must agree
/// with those. The arithmetic is exact, so a new entry shows however small its value is.
template <class Map>
bool holds(const Compression& plan, const Products<Map>& products, const Products<Map>* transpose) {
  using T = typename Map::Element;
  const Pattern& pattern = plan.pattern;
  const int bits = products.bits();
  if (bits == 0) return false;
  if (!plan.long_rows.empty()) {
    const Pattern found = find_columns(*transpose, plan.long_rows, pattern.rows());
    for (const int row : plan.long_rows)
      if (!std::includes(pattern.begin(row), pattern.end(row), found.begin(row), found.end(row))) return false;
  }

  const int weight_bits = probes_for(products).first;
  const int probes = probes_for(products).second;
  const int colours = plan.colouring.count;
  const int width = products.width();
  std::vector<std::uint64_t> counts(pattern.indices.size());
  bool agrees = true;
  for (int first = 0; first < colours + probes; first += width) {
    const T* found = products.multiply([&](int j, int k) {
      const int probe = first + k - colours;
      if (probe < 0) return static_cast<T>(plan.colouring.colours[j] == first + k);
      return probe < probes ? static_cast<T>(static_cast<std::int64_t>(weight_of(j, probe, weight_bits))) : 0;
    });
    const auto count_at = [&](int lane) { return static_cast<std::uint64_t>(static_cast<std::int64_t>(found[lane])); };
    for (int row = 0; row < pattern.rows(); ++row, found += width) {
      if (pattern.length(row) > 0 && plan.entry_colours[pattern.starts[row]] < 0) continue;
      for (int entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
        if (const int lane = plan.entry_colours[entry] - first; lane >= 0 && lane < width)
          counts[entry] = count_at(lane);
      for (int lane = std::max(colours - first, 0); lane < std::min(colours + probes - first, width); ++lane) {
        WideCount sum = 0;
        for (int entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
          sum += WideCount{counts[entry]} * weight_of(pattern.indices[entry], first + lane - colours, weight_bits);
        agrees &= remainder_of(sum, bits) == remainder_of(count_at(lane), bits);
      }
    }
  }
  return agrees;
}

/// Writes the entries of a matrix whose pattern holds.
template <class Map, class T>
void evaluate(const Compression& plan, const Products<Map>& products, const Products<Map>* transpose, T* values) {
  const int* starts = plan.pattern.starts.data();
  const int* colours = plan.entry_colours.data();
  if (transpose != nullptr)
    transpose->for_each_column(plan.long_rows, 1, [&](int row, auto at) {
      std::transform(plan.pattern.begin(row), plan.pattern.end(row), values + starts[row], at);
    });

  const int width = products.width();
  const int rows = plan.pattern.rows();
  for (int first = 0; first < plan.colouring.count; first += width) {
    const T* found = products.multiply(
        [&, columns = plan.colouring.colours.data()](int j, int k) { return static_cast<T>(columns[j] == first + k); });
    for (int row = 0; row < rows; ++row, found += width)
      for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
        if (const int lane = colours[entry] - first; lane >= 0 && lane < width) values[entry] = found[lane];
  }
}

}  // namespace ebb::detail
