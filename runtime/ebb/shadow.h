// How the rule for a function that takes pointers says which ranges are read and written.
#pragma once

#include <ebb/detail/adjoints.h>

namespace ebb {

/// The adjoints of a range, for a pullback to capture by value. They may be used only while it runs.
template <class T>
class Shadow {
 public:
  Shadow(T* adjoints, std::size_t size) : adjoints_(adjoints), size_(size) {}

  T* data() const { return adjoints_; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return adjoints_[index]; }

 private:
  T* adjoints_;
  std::size_t size_;
};

namespace detail {

/// A range that a rule has declared. It lives on the tape.
class DeclaredRange {
 public:
  /// After the rule has run.
  virtual void find_written(Sweep& sweep) = 0;
  /// Before the pullback runs. Gives false if the range has no adjoint but zero.
  virtual bool take() = 0;
  /// After it has.
  virtual void give() = 0;

  DeclaredRange* next = nullptr;
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

 protected:
  ~DeclaredRange() = default;
};

/// Collects the ranges that are declared on this thread while it lives.
class Declarations {
 public:
  explicit Declarations(Sweep& sweep) : sweep_(sweep), outer_(std::exchange(current, this)) {}
  Declarations(const Declarations&) = delete;
  Declarations& operator=(const Declarations&) = delete;
  ~Declarations() { current = outer_; }

  DeclaredRange* first() const { return first_; }

  template <class T, class Count>
  static Shadow<T> add(const T* values, Count count, bool is_read, bool is_written) {
    static_assert(std::is_floating_point_v<T> && std::is_integral_v<Count>,
                  "ebb: a range is a pointer to floating-point values, and their number");
    if (current == nullptr) throw std::logic_error("ebb: only a rule that Ebb has called can declare a range");
    if (count > 0 ? values == nullptr : count != 0)
      throw std::invalid_argument("ebb: a rule declares a range with a null pointer or a negative count");
    Sweep& sweep = current->sweep_;
    auto* range = sweep.make<RangeOf<T>>(sweep, values, static_cast<std::size_t>(count), is_read, is_written);
    range->next = std::exchange(current->first_, range);
    return range->shadow;
  }

 private:
  // The pullback works in a buffer of its own, so ranges may overlap, and their adjoints may lie anywhere.
  template <class T>
  struct RangeOf final : DeclaredRange {
    RangeOf(Sweep& sweep, const T* first, std::size_t count, bool is_read, bool writes)
        : values(first), shadow(sweep.allocate_zeros<T>(count), count), is_written(writes) {
      begin = address_of(first);
      end = address_of(first + count);
      if (is_read) before = Adjoints::to_read(sweep, first, count);
    }

    void find_written(Sweep& sweep) override {
      if (is_written) after = Adjoints::to_write(sweep, values, shadow.size());
    }

    bool take() override {
      std::fill_n(shadow.data(), shadow.size(), T{0});
      return is_written && after.take(shadow.data(), shadow.size());
    }

    void give() override {
      if (before.has_any()) before.add(shadow.data(), shadow.size());
    }

    const T* values;
    Shadow<T> shadow;
    bool is_written;
    Adjoints before;
    Adjoints after;
  };

  static inline thread_local Declarations* current = nullptr;
  Sweep& sweep_;
  Declarations* outer_;
  DeclaredRange* first_ = nullptr;
};

}  // namespace detail

// A rule calls these before it changes any memory.

/// The shadow starts as zeros. The pullback adds to it the derivative with respect to these values.
template <class T, class Count>
Shadow<T> reads(const T* values, Count count) {
  return detail::Declarations::add(values, count, true, false);
}

/// The old values are never read. The shadow holds the derivative with respect to the new ones.
template <class T, class Count>
Shadow<T> writes(T* values, Count count) {
  return detail::Declarations::add(values, count, false, true);
}

/// The shadow holds the derivative with respect to the new values, and the pullback leaves that for the old ones.
template <class T, class Count>
Shadow<T> updates(T* values, Count count) {
  return detail::Declarations::add(values, count, true, true);
}

}  // namespace ebb
