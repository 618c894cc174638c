// Patterns of sparse matrices, and how to get a matrix with a given pattern from a few products with it.
#pragma once

#include <ebb/detail/errors.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

namespace ebb::detail {

inline int as_index(std::size_t count) {
  if (count > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw LengthError("ebb: a sparse matrix has more rows, columns or entries than an 'int' can count");
  return static_cast<int>(count);
}

/// Compressed rows, each in ascending order.
struct Pattern {
  explicit Pattern(int width = 0) : columns(width) {}

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  int length(int row) const { return starts[row + 1] - starts[row]; }
  const int* begin(int row) const { return indices.data() + starts[row]; }
  const int* end(int row) const { return indices.data() + starts[row + 1]; }
  void end_row() { starts.push_back(as_index(indices.size())); }

  /// `sources` receives, for each entry of the result, that of this pattern.
  Pattern transposed(std::vector<int>* sources = nullptr) const {
    Pattern result(rows());
    result.starts.assign(static_cast<std::size_t>(columns) + 1, 0);
    for (const int column : indices) ++result.starts[column + 1];
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    result.indices.resize(indices.size());
    if (sources != nullptr) sources->resize(indices.size());
    std::vector<int> next = result.starts;
    for (int row = 0; row < rows(); ++row) {
      for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
        const int place = next[indices[entry]]++;
        result.indices[place] = row;
        if (sources != nullptr) (*sources)[place] = entry;
      }
    }
    return result;
  }

  /// With another of the same size.
  Pattern merged(const Pattern& other) const {
    Pattern result(columns);
    for (int row = 0; row < rows(); ++row) {
      std::set_union(begin(row), end(row), other.begin(row), other.end(row), std::back_inserter(result.indices));
      result.end_row();
    }
    return result;
  }

  /// Takes out the rows that are longer than `longest`, and adds their numbers to `dropped`.
  Pattern without_long_rows(int longest, std::vector<int>& dropped) const {
    Pattern result(columns);
    for (int row = 0; row < rows(); ++row) {
      if (length(row) > longest)
        dropped.push_back(row);
      else
        result.indices.insert(result.indices.end(), begin(row), end(row));
      result.end_row();
    }
    return result;
  }

  int columns;
  std::vector<int> starts = {0};
  std::vector<int> indices;
};

/// A row of length k needs k colours, or else one product of its own with the transpose. Gives the length beyond which
/// that is cheaper.
inline int longest_coloured_row(const Pattern& pattern) {
  std::vector<int> lengths(static_cast<std::size_t>(pattern.rows()));
  for (int row = 0; row < pattern.rows(); ++row) lengths[row] = pattern.length(row);
  std::sort(lengths.rbegin(), lengths.rend());
  lengths.push_back(0);
  int best = 0;
  for (int dropped = 1; dropped <= pattern.rows(); ++dropped)
    if (2L * dropped + lengths[dropped] < 2L * best + lengths[best]) best = dropped;
  return lengths[best];
}

/// Columns of one colour share no row, so their sum can be taken apart again. An empty column has the colour -1.
struct Colouring {
  Colouring() = default;

  explicit Colouring(const Pattern& pattern) : colours(static_cast<std::size_t>(pattern.columns), -1) {
    const Pattern by_column = pattern.transposed();
    std::vector<int> taken_for;  // For each colour, the last column that could not have it.
    for (int column = 0; column < pattern.columns; ++column) {
      if (by_column.length(column) == 0) continue;
      std::for_each(by_column.begin(column), by_column.end(column), [&](int row) {
        for (const int* other = pattern.begin(row); *other < column; ++other) taken_for[colours[*other]] = column;
      });
      const auto free = std::find_if(taken_for.begin(), taken_for.end(), [&](int last) { return last != column; });
      colours[column] = static_cast<int>(free - taken_for.begin());
      if (free == taken_for.end()) taken_for.push_back(-1);
    }
    count = static_cast<int>(taken_for.size());
  }

  std::vector<int> colours;
  int count = 0;
};

/// All that is kept between the evaluations of a matrix.
struct Compression {
  Compression() = default;

  /// With `has_transpose`, long rows get products of their own.
  Compression(Pattern found, bool has_transpose) : pattern(std::move(found)) {
    const int longest = has_transpose ? longest_coloured_row(pattern) : pattern.columns;
    colouring = Colouring(pattern.without_long_rows(longest, long_rows));
    for (int row = 0; row < pattern.rows(); ++row)
      std::transform(pattern.begin(row), pattern.end(row), std::back_inserter(entry_colours),
                     [&](int column) { return pattern.length(row) > longest ? -1 : colouring.colours[column]; });
  }

  Pattern pattern;
  std::vector<int> long_rows;
  Colouring colouring;
  std::vector<int> entry_colours;  ///< -1 in a long row.
};

}  // namespace ebb::detail
