// The floating values in an MPI buffer, as ranges that a rule has declared.
#pragma once

#include <ebb/derivatives/mpi/layout.h>
#include <ebb/shadow.h>

#include <limits>

namespace ebb::derivatives::mpi {

/// Derivatives, in the order in which MPI sends their values.
using Wire = std::vector<double>;

inline int count_of(const Wire& wire) { return static_cast<int>(wire.size()); }

class Buffer {
 public:
  enum class Access : std::uint8_t { Read, Write };

  Buffer() = default;
  Buffer(Access access, const void* start, int count, const Layout& layout) { add(access, start, 0, count, layout); }

  /// Declares `count` elements from the one numbered `first`, or as many of their values as there are in `bytes`.
  void add(Access access, const void* start, MPI_Aint first, int count, const Layout& layout,
           MPI_Aint bytes = std::numeric_limits<MPI_Aint>::max()) {
    if (!layout.is_floating() && !layout.has_bytes()) return;
    scalar_ = layout.scalar();
    layout.for_each_run(first, count, [&](MPI_Aint offset, MPI_Aint length) {
      length = std::min(length, bytes);
      bytes -= length;
      // The offsets from MPI_BOTTOM, which is null, are addresses.
      const auto* run =
          reinterpret_cast<const char*>(reinterpret_cast<MPI_Aint>(start) + offset);  // NOLINT(*-int-to-ptr)
      if (length == 0) return;
      layout.is_floating() ? declare(access, run, static_cast<std::size_t>(length) / scalar_)
                           : require_constant(run, length);
    });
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

  /// A hash of those.
  std::uint32_t digest() const {
    std::uint64_t hash = size_;
    const auto mix = [&](const auto& value) {
      const auto wide = static_cast<double>(value);
      hash = (hash ^ hash >> 32U) * 0x9E3779B97F4A7C15U +
             ebb::detail::read_as<std::uint64_t>(reinterpret_cast<const char*>(&wide));
    };
    for_each(mix, &Run::values);
    return static_cast<std::uint32_t>(hash ^ hash >> 32U);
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
