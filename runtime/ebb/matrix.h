// Where a matrix of derivatives goes: into one of Ebb's, or into the caller's own buffers.
#pragma once

#include <ebb/detail/arguments/arguments.h>
#include <ebb/detail/errors.h>

namespace ebb {

/// Dense, and row-major.
template <class T>
class Matrix {
 public:
  using value_type = T;  // NOLINT(readability-identifier-naming)

  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t size() const { return values_.size(); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T& operator()(std::size_t row, std::size_t column) { return values_[row * columns_ + column]; }
  const T& operator()(std::size_t row, std::size_t column) const { return values_[row * columns_ + column]; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<T> values_;
};

namespace detail {

template <class T>
struct Block {
  T* data() const { return values; }
  std::size_t size() const { return count; }

  T* values = nullptr;
  std::size_t count = 0;
};

template <class Count>
std::size_t checked_count(const void* pointer, Count count, const char* fault) {
  static_assert(std::is_integral_v<Count>, "ebb: a pointer is followed by the number of its elements");
  if (count > 0 ? pointer == nullptr : count != 0) throw InvalidArgument(fault);
  return static_cast<std::size_t>(count);
}

template <class... Targets>
struct Into {
  std::tuple<Targets...> targets;
};

template <class T>
inline constexpr bool kIsInto = false;
template <class... Targets>
inline constexpr bool kIsInto<Into<Targets...>> = true;

/// Void for nullptr.
template <class Target>
auto element_of_target() {
  static_assert(!std::is_pointer_v<Bare<Target>>, "ebb: a pointer also takes its size: ebb::into(ebb::buffer(p, n))");
  if constexpr (std::is_null_pointer_v<Bare<Target>>)
    return std::common_type<void>();
  else
    return std::common_type<std::remove_pointer_t<decltype(std::data(std::declval<Target&>()))>>();
}

template <class... Targets>
struct ElementOfTargets {
  using Type = double;
};
template <class First, class... Rest>
struct ElementOfTargets<First, Rest...> {
  using Own = typename decltype(element_of_target<First>())::type;
  using Type = std::conditional_t<std::is_void_v<Own>, typename ElementOfTargets<Rest...>::Type, Own>;
};

/// A target, and whether it is to be filled. An empty container is, and so has the wrong size.
template <class T>
struct Target : Block<T> {
  Target(std::nullptr_t) {}  // NOLINT(*-explicit-*)
  explicit Target(const Block<T>& block) : Block<T>(block), is_wanted(block.values != nullptr) {}
  template <class Container, std::enable_if_t<!std::is_base_of_v<Block<T>, Container>, bool> = true>
  explicit Target(Container& container) : Block<T>{std::data(container), std::size(container)}, is_wanted(true) {}

  bool is_wanted = false;
};

[[noreturn, gnu::noinline]] inline void refuse_size() {
  throw InvalidArgument("ebb: a buffer does not have the size of the derivatives that are to go into it");
}

}  // namespace detail

/// `size` elements for ebb::into. If the pointer is null, those derivatives are not wanted.
template <class T, class Count>
detail::Block<T> buffer(T* values, Count size) {
  if (values == nullptr) return {};
  return {values, detail::checked_count(values, size, "ebb::buffer: the size is negative")};
}

/// Says where an operator is to write: each target is a contiguous container, an array, an ebb::buffer or nullptr.
template <class... Targets>
detail::Into<Targets...> into(Targets&&... targets) {
  return {{std::forward<Targets>(targets)...}};
}

}  // namespace ebb
