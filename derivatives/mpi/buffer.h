// The floating values in an MPI buffer, as ranges that a rule has declared.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/shadow.h>
#include <mpi.h>

#include <string>
#include <vector>

namespace ebb::derivatives::mpi {

/// Derivatives, in the order in which MPI sends their values.
using Wire = std::vector<double>;

inline void require(int code) {
  if (code != MPI_SUCCESS) throw ebb::detail::RuntimeError("ebb: an MPI call fails while a derivative is taken");
}

inline int count_of(const Wire& wire) { return static_cast<int>(wire.size()); }

/// What the values of a datatype are.
class Contents {
 public:
  explicit Contents(MPI_Datatype type) { add(type); }

  /// The size of their one floating type. Zero if they are not floating.
  std::size_t scalar() const {
    if (scalar_ != 0 && is_mixed_)
      throw ebb::detail::InvalidArgument("ebb: an MPI datatype mixes floating values with others; send them apart");
    return scalar_;
  }
  bool has_bytes() const { return has_bytes_; }
  bool is_derived() const { return is_derived_; }

 private:
  static std::size_t scalar_of(MPI_Datatype type) {
    if (type == MPI_DOUBLE || type == MPI_C_DOUBLE_COMPLEX || type == MPI_CXX_DOUBLE_COMPLEX) return sizeof(double);
    if (type == MPI_FLOAT || type == MPI_C_FLOAT_COMPLEX || type == MPI_CXX_FLOAT_COMPLEX) return sizeof(float);
    return type == MPI_LONG_DOUBLE || type == MPI_CXX_LONG_DOUBLE_COMPLEX ? sizeof(long double) : 0;
  }

  static bool is_integer(MPI_Datatype type) {
    for (MPI_Datatype known : {MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
                               MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T,
                               MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T, MPI_C_BOOL, MPI_CXX_BOOL, MPI_2INT})
      if (type == known) return true;
    return false;
  }

  // Gives whether the type is derived.
  bool add(MPI_Datatype type) {
    int integers = 0;
    int addresses = 0;
    int types = 0;
    int combiner = 0;
    require(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
    if (combiner == MPI_COMBINER_NAMED) {
      const std::size_t scalar = scalar_of(type);
      is_mixed_ = is_mixed_ || scalar == 0 || (scalar_ != 0 && scalar != scalar_);
      has_bytes_ = has_bytes_ || (scalar == 0 && !is_integer(type));
      scalar_ = std::max(scalar_, scalar);
      return false;
    }
    std::vector<int> numbers(static_cast<std::size_t>(integers));
    std::vector<MPI_Aint> displacements(static_cast<std::size_t>(addresses));
    std::vector<MPI_Datatype> parts(static_cast<std::size_t>(types));
    require(
        MPI_Type_get_contents(type, integers, addresses, types, numbers.data(), displacements.data(), parts.data()));
    for (MPI_Datatype& part : parts)
      if (add(part)) MPI_Type_free(&part);
    return is_derived_ = true;
  }

  std::size_t scalar_ = 0;
  bool is_mixed_ = false;
  bool has_bytes_ = false;
  bool is_derived_ = false;
};

/// Where the floating values of one element of a datatype are. It outlives the datatype.
class Layout {
 public:
  explicit Layout(MPI_Datatype type) : contents_(type), scalar_(contents_.scalar()) {
    MPI_Aint lower = 0;
    require(MPI_Type_get_extent(type, &lower, &extent_));
    require(MPI_Type_size(type, &size_));
    if (scalar_ != 0 && contents_.is_derived()) find_offsets(type);
  }

  bool is_floating() const { return scalar_ != 0; }
  /// The floating values in so many elements.
  int values(int count) const { return is_floating() ? count * (size_ / static_cast<int>(scalar_)) : 0; }

 private:
  friend class Buffer;

  // MPI packs an element each of whose values is its own offset.
  void find_offsets(MPI_Datatype type) {
    MPI_Aint first = 0;
    MPI_Aint bytes = 0;
    require(MPI_Type_get_true_extent(type, &first, &bytes));
    std::vector<int> element(static_cast<std::size_t>(bytes) / sizeof(int) + 1);
    for (std::size_t i = 0; i < element.size(); ++i) element[i] = static_cast<int>(i);
    std::vector<int> packed(static_cast<std::size_t>(size_) / sizeof(int) + 1);
    int position = 0;
    require(MPI_Pack(reinterpret_cast<char*>(element.data()) - first, 1, type, packed.data(), size_, &position,
                     MPI_COMM_SELF));
    for (std::size_t i = 0; i + 1 < packed.size(); i += scalar_ / sizeof(int))
      offsets_.push_back(first + packed[i] * static_cast<MPI_Aint>(sizeof(int)));
  }

  Contents contents_;
  std::size_t scalar_;
  MPI_Aint extent_ = 0;
  int size_ = 0;
  std::vector<MPI_Aint> offsets_;  ///< Empty if the values are adjacent.
};

class Buffer {
 public:
  enum class Access : std::uint8_t { Read, Write };

  Buffer() = default;
  Buffer(Access access, const void* start, int count, const Layout& layout) { add(access, start, 0, count, layout); }

  /// Declares `count` elements from the one numbered `first`, or as many of their values as there are in `bytes`.
  void add(Access access, const void* start, MPI_Aint first, int count, const Layout& layout, long bytes = -1) {
    const char* element = static_cast<const char*>(start) + first * layout.extent_;
    if (layout.contents_.has_bytes() && count > 0) require_constant(element, count * layout.extent_);
    if (!layout.is_floating()) return;
    scalar_ = layout.scalar_;
    const std::size_t values =
        bytes >= 0 ? static_cast<std::size_t>(bytes) / scalar_ : static_cast<std::size_t>(layout.values(count));
    if (layout.offsets_.empty()) return declare(access, element, values);
    const auto address = [&](std::size_t i) {
      return element + static_cast<MPI_Aint>(i / layout.offsets_.size()) * layout.extent_ +
             layout.offsets_[i % layout.offsets_.size()];
    };
    for (std::size_t begin = 0, end = 0; begin < values; begin = end) {
      while (++end < values && address(end) == address(end - 1) + scalar_) {
      }
      declare(access, address(begin), end - begin);
    }
  }

  std::size_t size() const { return size_; }

  Wire get() const {
    Wire wire;
    wire.reserve(size_);
    for_each([&](const auto& shadow) { wire.push_back(static_cast<double>(shadow)); });
    return wire;
  }

  /// Any that are missing are zeros.
  void set(const Wire& wire) const {
    std::size_t i = 0;
    for_each([&](auto& shadow) {
      shadow = static_cast<std::decay_t<decltype(shadow)>>(i < wire.size() ? wire[i] : 0);
      ++i;
    });
  }

  /// The values themselves, as they are now.
  Wire values() const {
    Wire wire;
    for_each([&](const auto& value) { wire.push_back(static_cast<double>(value)); }, &Run::values);
    return wire;
  }

 private:
  struct Run {
    void* values;
    void* shadows;
    std::size_t count;
  };

  static void require_constant(const char* start, MPI_Aint bytes) {
    if (ebb::detail::Declarations::sweep().may_be_active(start, static_cast<std::size_t>(bytes)))
      throw ebb::detail::InvalidArgument(
          "ebb: MPI is handed floating values as bytes or pairs, which carry no derivative; use MPI_DOUBLE or "
          "MPI_FLOAT");
  }

  template <class Action>
  void with_type(Action action) const {
    if (scalar_ == sizeof(float))
      action(static_cast<float*>(nullptr));
    else if (scalar_ == sizeof(double))
      action(static_cast<double*>(nullptr));
    else
      action(static_cast<long double*>(nullptr));
  }

  void declare(Access access, const char* start, std::size_t count) {
    with_type([&](auto* type) {
      auto* values = reinterpret_cast<decltype(type)>(const_cast<char*>(start));
      runs_.push_back({values, (access == Access::Read ? reads(values, count) : writes(values, count)).data(), count});
    });
    size_ += count;
  }

  template <class Visit>
  void for_each(Visit visit, void* Run::* which = &Run::shadows) const {
    with_type([&](auto* type) {
      for (const Run& run : runs_)
        std::for_each(static_cast<decltype(type)>(run.*which), static_cast<decltype(type)>(run.*which) + run.count,
                      visit);
    });
  }

  std::vector<Run> runs_;
  std::size_t scalar_ = 0;
  std::size_t size_ = 0;
};

}  // namespace ebb::derivatives::mpi
