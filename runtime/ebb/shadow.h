// How the rule for a function that takes pointers says which ranges are read and written.
#pragma once

#include <ebb/detail/rules/declared_range.h>

namespace ebb {

/// The adjoints or the tangents of a range, for a rule's closure to capture by value. They may be used only while it
/// runs.
template <class T>
class Shadow {
 public:
  explicit Shadow(const detail::RangeOf<T>& range)
      : range_(&range), shadows_(range.shadows()), size_(range.size()), is_wanted_(range.is_wanted()) {}

  T* data() const { return shadows_; }
  std::size_t size() const { return size_; }

  T& operator[](std::size_t index) const {
    if (index >= size_) range_->refuse_short();
    return shadows_[index];
  }

  /// False for constants that are only read: their tangents are zero, and their adjoints are not used.
  bool is_wanted() const { return is_wanted_; }

 private:
  const detail::DeclaredRange* range_;
  T* shadows_;
  std::size_t size_;
  bool is_wanted_;
};

namespace detail {

template <class T, class Count>
Shadow<T> declare(const T* values, Count count, bool is_read, bool is_written, bool in_place = false) {
  return Shadow<T>(Declarations::add(values, count, is_read, is_written, in_place));
}

}  // namespace detail

// A rule calls these before it reads or changes the memory.

/// A pullback finds zeros in the shadow, and adds the derivative with respect to these values. A differential finds
/// their tangents.
template <class T, class Count>
Shadow<T> reads(const T* values, Count count) {
  return detail::declare<T>(values, count, true, false);
}

/// The old values are never read. A pullback finds the derivative with respect to the new ones. A differential finds
/// zeros, and leaves their tangents.
template <class T, class Count>
Shadow<T> writes(T* values, Count count) {
  return detail::declare<T>(values, count, false, true);
}

/// A pullback finds the derivative with respect to the new values, and leaves that for the old ones. A differential
/// finds the tangents of the old values, and leaves those of the new ones.
template <class T, class Count>
Shadow<T> updates(T* values, Count count) {
  return detail::declare<T>(values, count, true, true);
}

}  // namespace ebb
