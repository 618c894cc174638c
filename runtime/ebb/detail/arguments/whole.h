// Values that are differentiated as a whole: the adjoint of one is another value of its type, or a symbolic zero.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ebb::detail {

/// The base of such a class, whose elements are of type `T`. The tool does not look inside the class's copy and move
/// operations, its destructor, or a method that returns a pointer to the elements; whole_nodes.h stands in for them.
///
/// The stamp ties one object to its adjoint in one sweep. Only generated code passes it on, so whatever the program
/// makes by itself is a constant, even where it shares storage with an active value.
template <class T>
class Whole {
 public:
  Whole(const Whole&) = delete;
  Whole& operator=(const Whole&) = delete;

 protected:
  Whole() = default;
  ~Whole() = default;

  /// To be called by assignments.
  void clear_stamp() { sweep_ = 0; }

 private:
  friend struct Stamp;

  std::uint64_t sweep_ = 0;
  const T* node_ = nullptr;  // Of this type so that the tool sees whether the class holds floating values.
};

/// What the runtime needs of a class `W` that derives from Whole. Besides `value_type`, `shape()`, `size()`, `data()`,
/// a constructor of zeros from a shape, and a default value for which `is_null()`, that is:
///   check(cotangent, shape)    throws unless the cotangent is null or of that shape
///   add(sum, term), add(sum, scale, term)
///   is_exposed(x)              whether a writable pointer to the elements has been handed out
///   alias(x)                   a value that shares the elements of x, even so
///   storage(x)                 its share of the elements, for Holdings::share()
///   shaped_null(shape)         zeros that can be computed with, and for which `is_null()` all the same
///   from_elements(shape, p)    a value with a copy of them
///   writable(x)                the elements, for writing at once and through no pointer that is kept
template <class W>
struct WholeTraits;

template <class T, class = void>
inline constexpr bool kIsWhole = false;
template <class T>
inline constexpr bool kIsWhole<T, std::void_t<typename T::whole_type>> = std::is_same_v<typename T::whole_type, T>;

}  // namespace ebb::detail
