// Where the values of an MPI datatype are, and whether they are floating.
#pragma once

#include <ebb/detail/errors.h>
#include <mpi.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace ebb::derivatives::mpi {

inline void require(int code) {
  if (code != MPI_SUCCESS) throw ebb::detail::RuntimeError("ebb: an MPI call fails while a derivative is taken");
}

/// Of one element of a datatype, which it outlives. It is read from the calls that made the datatype, as the element
/// may span the whole address space.
class Layout {
 public:
  explicit Layout(MPI_Datatype type) : Layout(type, Recipe(type)) {
    if (scalar_ != 0 && has_others_)
      throw ebb::detail::InvalidArgument("ebb: an MPI datatype mixes floating values with others; send them apart");
  }

  /// The size of the one floating type of its values. Zero if they are not floating.
  std::size_t scalar() const { return scalar_; }
  bool is_floating() const { return scalar_ != 0; }
  /// Whether it has values that are neither floating nor integers, and so may be the bytes of floating ones.
  bool has_bytes() const { return has_bytes_; }

  /// Calls `visit(offset, bytes)` for each run of adjacent values in `count` elements from the one numbered `first`, in
  /// the order in which MPI sends them.
  template <class Visit>
  void for_each_run(MPI_Aint first, MPI_Aint count, Visit visit) const {
    if (count <= 0 || runs_.empty()) return;
    if (runs_.size() == 1 && runs_[0].bytes == extent_)
      return visit(first * extent_ + runs_[0].offset, count * extent_);
    for (MPI_Aint element = first; element < first + count; ++element)
      for (const Run& run : runs_) visit(element * extent_ + run.offset, run.bytes);
  }

 private:
  struct Run {
    MPI_Aint offset;
    MPI_Aint bytes;
  };

  /// The constructor of a datatype, and its arguments.
  struct Recipe {
    explicit Recipe(MPI_Datatype type) {
      int counts[3] = {};
      require(MPI_Type_get_envelope(type, counts, counts + 1, counts + 2, &combiner));
      if (combiner == MPI_COMBINER_NAMED) return;
      integers.resize(static_cast<std::size_t>(counts[0]));
      addresses.resize(static_cast<std::size_t>(counts[1]));
      types.resize(static_cast<std::size_t>(counts[2]));
      require(MPI_Type_get_contents(type, counts[0], counts[1], counts[2], integers.data(), addresses.data(),
                                    types.data()));
    }

    int combiner = 0;
    std::vector<int> integers;
    std::vector<MPI_Aint> addresses;
    std::vector<MPI_Datatype> types;
  };

  /// One dimension of an array, and the indices in it that the datatype takes.
  struct Axis {
    int size;
    std::vector<int> indices;
  };

  Layout() = default;

  Layout(MPI_Datatype type, const Recipe& recipe) {
    MPI_Aint lower = 0;
    require(MPI_Type_get_extent(type, &lower, &extent_));
    if (recipe.combiner == MPI_COMBINER_NAMED) {
      classify(type);
      return;
    }
    std::vector<Layout> parts;
    for (MPI_Datatype part : recipe.types) {
      const Recipe inner(part);
      parts.push_back(Layout(part, inner));
      if (inner.combiner != MPI_COMBINER_NAMED) MPI_Type_free(&part);
    }
    combine(recipe, parts.data());
  }

  void classify(MPI_Datatype type) {
    const auto is_among = [type](std::initializer_list<MPI_Datatype> known) {
      return std::find(known.begin(), known.end(), type) != known.end();
    };
    runs_.push_back({0, extent_});
    if (is_among({MPI_DOUBLE, MPI_FLOAT, MPI_LONG_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL})) {
      scalar_ = static_cast<std::size_t>(extent_);
    } else if (is_among({MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_C_FLOAT_COMPLEX,
                         MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX})) {
      scalar_ = static_cast<std::size_t>(extent_ / 2);
    } else {
      has_others_ = true;
      has_bytes_ = !is_among({MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
                              MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T,
                              MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T, MPI_C_BOOL, MPI_CXX_BOOL, MPI_2INT});
    }
  }

  // The standard gives the places of the arguments, under "Decoding a Datatype".
  void combine(const Recipe& recipe, const Layout* parts) {
    const int* i = recipe.integers.data();
    const MPI_Aint* a = recipe.addresses.data();
    const auto blocks = [&](auto offset, auto length) {
      for (int k = 0; k < i[0]; ++k) append(parts[recipe.types.size() > 1 ? k : 0], offset(k), length(k));
    };
    const auto same_length = [&](int /*k*/) { return i[1]; };
    const auto own_length = [&](int k) { return i[1 + k]; };
    const auto own_address = [&](int k) { return a[k]; };
    switch (recipe.combiner) {
      case MPI_COMBINER_DUP:
      case MPI_COMBINER_RESIZED: return append(*parts, 0, 1);
      case MPI_COMBINER_CONTIGUOUS: return append(*parts, 0, i[0]);
      case MPI_COMBINER_VECTOR: return blocks([&](int k) { return parts->extent_ * k * i[2]; }, same_length);
      case MPI_COMBINER_HVECTOR: return blocks([&](int k) { return k * a[0]; }, same_length);
      case MPI_COMBINER_INDEXED: return blocks([&](int k) { return parts->extent_ * i[1 + i[0] + k]; }, own_length);
      case MPI_COMBINER_INDEXED_BLOCK: return blocks([&](int k) { return parts->extent_ * i[2 + k]; }, same_length);
      case MPI_COMBINER_HINDEXED_BLOCK: return blocks(own_address, same_length);
      case MPI_COMBINER_HINDEXED:
      case MPI_COMBINER_STRUCT: return blocks(own_address, own_length);
      case MPI_COMBINER_SUBARRAY: return append_array(*parts, subarray(i[0], i + 1), i[1 + 3 * i[0]]);
      case MPI_COMBINER_DARRAY: return append_array(*parts, distributed(i[1], i[2], i + 3), i[3 + 4 * i[2]]);
      default:
        throw ebb::detail::InvalidArgument(
            "ebb: an MPI datatype was made in a way that Ebb cannot read; make it with MPI's constructors for C");
    }
  }

  /// `lists` are the sizes, the lengths and the starts.
  static std::vector<Axis> subarray(int dimensions, const int* lists) {
    std::vector<Axis> axes;
    for (int d = 0; d < dimensions; ++d) {
      Axis& axis = axes.emplace_back(Axis{lists[d], {}});
      for (int k = 0; k < lists[dimensions + d]; ++k) axis.indices.push_back(lists[2 * dimensions + d] + k);
    }
    return axes;
  }

  /// `lists` are the sizes, the distributions, their blocks, and the sides of the grid of ranks, which is row-major.
  static std::vector<Axis> distributed(int rank, int dimensions, const int* lists) {
    std::vector<Axis> axes;
    for (int d = dimensions - 1; d >= 0; --d) {
      Axis& axis = *axes.insert(axes.begin(), Axis{lists[d], {}});
      const int distribution = lists[dimensions + d];
      const int side = lists[3 * dimensions + d];
      int block = lists[2 * dimensions + d];
      if (distribution == MPI_DISTRIBUTE_NONE)
        block = axis.size;
      else if (block == MPI_DISTRIBUTE_DFLT_DARG)
        block = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (axis.size + side - 1) / side;
      for (int index = 0; index < axis.size; ++index)
        if (index / block % side == rank % side) axis.indices.push_back(index);
      rank /= side;
    }
    return axes;
  }

  void append_array(Layout element, std::vector<Axis> axes, int order) {
    if (order == MPI_ORDER_C) std::reverse(axes.begin(), axes.end());
    for (const Axis& axis : axes) {
      Layout slice;
      slice.extent_ = axis.size * element.extent_;
      for (const int index : axis.indices) slice.append(element, index * element.extent_, 1);
      element = std::move(slice);
    }
    append(element, 0, 1);
  }

  void append(const Layout& part, MPI_Aint at, int count) {
    if (count == 0) return;
    has_others_ = has_others_ || part.has_others_ || (is_floating() && part.is_floating() && scalar_ != part.scalar_);
    has_bytes_ = has_bytes_ || part.has_bytes_;
    scalar_ = std::max(scalar_, part.scalar_);
    part.for_each_run(0, count, [&](MPI_Aint offset, MPI_Aint bytes) {
      if (!runs_.empty() && runs_.back().offset + runs_.back().bytes == at + offset)
        runs_.back().bytes += bytes;
      else
        runs_.push_back({at + offset, bytes});
    });
  }

  std::vector<Run> runs_;
  MPI_Aint extent_ = 0;
  std::size_t scalar_ = 0;
  bool has_others_ = false;
  bool has_bytes_ = false;
};

}  // namespace ebb::derivatives::mpi
