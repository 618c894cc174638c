// Finds the pattern of a matrix, and then its entries, from products with it alone.
#pragma once

#include <ebb/detail/request.h>
#include <ebb/detail/sparsity.h>

#include <cmath>

namespace ebb::detail {

/// Products with a LinearMap, or with its transpose.
template <class Map>
class Products {
 public:
  using T = typename Map::Element;

  Products(Map& map, bool is_forward) : map_(map), is_forward_(is_forward) {}

  int rows() const { return as_index(is_forward_ ? map_.rows() : map_.columns()); }
  int columns() const { return as_index(is_forward_ ? map_.columns() : map_.rows()); }
  int width() const { return static_cast<int>(is_forward_ ? Map::forward_width() : Map::reverse_width()); }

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
};

// A direction that is NaN spoils all that depends on it, with no chance of cancelling, and one that is zero contributes
// nothing. So the products show the structure of the path taken.
template <class T>
inline constexpr T kMarker = std::numeric_limits<T>::quiet_NaN();

// By its bits, as the program may be compiled to assume that there is no NaN.
template <class T>
bool is_marked(T value) {
  const auto wide = static_cast<double>(value);
  return read_as<std::uint64_t>(&wide) << 1U != 0;
}

/// Takes a pattern whose columns stand for blocks of `size` to one for blocks of a quarter of that.
template <class Map>
Pattern refine(const Products<Map>& products, const Pattern& coarse, long size) {
  using T = typename Map::Element;
  const long part = size / 4;
  const Colouring colouring(coarse);
  const int width = products.width();
  std::vector<std::uint8_t> parts(coarse.indices.size());
  for (int first = 0; first < 4 * colouring.count; first += width) {
    const T* found = products.multiply(
        [&](int j, int k) { return 4L * colouring.colours[j / size] + j / part % 4 == first + k ? kMarker<T> : 0; });
    for (int row = 0; row < coarse.rows(); ++row, found += width)
      for (int entry = coarse.starts[row]; entry < coarse.starts[row + 1]; ++entry)
        for (int k = 0; k < width; ++k)
          if (colouring.colours[coarse.indices[entry]] == (first + k) / 4 && is_marked(found[k]))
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

/// Starts from one block of all the columns, so a matrix with k entries a row needs about 2 k log2(columns) products.
/// `transpose` may be null. With it, rows that turn out to be long are found by a product each.
template <class Map>
Pattern find_pattern(const Products<Map>& products, const Products<Map>* transpose) {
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
  Pattern rest(products.columns());
  transpose->for_each_column(long_rows, kMarker<typename Map::Element>, [&](int row, auto at) {
    while (rest.rows() < row) rest.end_row();
    for (int column = 0; column < rest.columns; ++column)
      if (is_marked(at(column))) rest.indices.push_back(column);
    rest.end_row();
  });
  while (rest.rows() < pattern.rows()) rest.end_row();
  return pattern.merged(rest);
}

/// Writes the entries. Gives false if the matrix has others, which have then been added to some of these.
///
/// The test is one more product, with a vector that has no structure. It must agree with the entries to rounding, row
/// by row.
template <class Map, class T>
bool evaluate(const Compression& plan, const Products<Map>& products, const Products<Map>* transpose, T* values) {
  constexpr T kTolerance = 512 * std::numeric_limits<T>::epsilon();
  const int* starts = plan.pattern.starts.data();
  const int* indices = plan.pattern.indices.data();
  const int* colours = plan.entry_colours.data();
  const float* probe = plan.probe.data();
  if (transpose != nullptr)
    transpose->for_each_column(plan.long_rows, 1, [&](int row, auto at) {
      std::transform(plan.pattern.begin(row), plan.pattern.end(row), values + starts[row], at);
    });

  const int width = products.width();
  const int rows = plan.pattern.rows();
  bool holds = true;
  for (int first = 0; first <= plan.colouring.count; first += width) {
    const int probe_lane = plan.colouring.count - first;
    const T* found = products.multiply([&, columns = plan.colouring.colours.data()](int j, int k) {
      return k == probe_lane ? static_cast<T>(probe[j]) : static_cast<T>(columns[j] == first + k);
    });
    for (int row = 0; row < rows; ++row, found += width) {
      T sum = 0;
      T magnitude = 0;
      for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
        const int lane = colours[entry] - first;
        if (lane >= 0 && lane < width) values[entry] = found[lane];
        const T term = values[entry] * static_cast<T>(probe[indices[entry]]);
        sum += term;
        magnitude += std::fabs(term);
      }
      if (probe_lane < width) holds &= std::fabs(sum - found[probe_lane]) <= kTolerance * magnitude;
    }
  }
  return holds;
}

}  // namespace ebb::detail
