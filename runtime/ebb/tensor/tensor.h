// The Tensor class. Everything that computes with one is a free function, in the headers beside this one.
#pragma once

#include <ebb/detail/arguments/whole.h>
#include <ebb/tensor/buffer.h>
#include <ebb/tensor/shape.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <type_traits>
#include <utility>
#include <vector>

namespace ebb {

template <class T>
class Tensor;

template <class T>
Tensor<T> full(const Shape& shape, T value);

namespace detail {

struct TensorAccess;

[[noreturn]] [[no_derivative]] void refuse_index(const Shape& index, const Shape& shape);
[[noreturn]] [[no_derivative]] void refuse_item(const Shape& shape);

/// A buffer that holds a copy of `values`, which must number as many as the shape's elements.
template <class T>
Buffer copied_buffer(const Shape& shape, const T* values, std::size_t count);

template <class T>
Buffer filled_buffer(std::size_t count, T value);

template <class T>
Tensor<T> from_values(const Shape& shape, const std::vector<T>& values);

}  // namespace detail

/// A dense row-major array with value semantics. Copies share their elements until one of them is written.
///
/// A pointer or reference from the non-const `data()` or `operator()` is good until the tensor is assigned to, moved
/// from or destroyed. As it could be written through at any time, copies of such a tensor copy its elements at once.
/// One from the const overloads also ends with the first call of a non-const one.
template <class T>
class Tensor : public detail::Whole<T> {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, std::int32_t>,
                "an ebb::Tensor holds float, double or std::int32_t");

 public:
  using value_type = T;
  using whole_type = Tensor;

  /// The null tensor, of shape `(0)`. As a cotangent it stands for zeros of any shape.
  Tensor() = default;
  Tensor(const Shape& shape, const std::vector<T>& values) : Tensor(detail::from_values(shape, values)) {}
  Tensor(const Shape& shape, std::initializer_list<T> values) : Tensor(shape, std::vector<T>(values)) {}
  explicit Tensor(const Shape& shape, T fill = T{}) : Tensor(full(shape, fill)) {}

  Tensor(const Tensor& other)
      : Tensor(other.shape_, other.size_, other.exposed_ ? other.private_buffer() : other.buffer_) {
    blank_ = other.blank_;
  }
  Tensor(Tensor&& other) noexcept
      : shape_(std::exchange(other.shape_, Shape{0})),
        size_(std::exchange(other.size_, 0)),
        buffer_(std::move(other.buffer_)),
        exposed_(std::exchange(other.exposed_, false)),
        blank_(std::exchange(other.blank_, false)) {}
  Tensor& operator=(const Tensor& other) {
    if (this != &other) *this = Tensor(other);
    return *this;
  }
  Tensor& operator=(Tensor&& other) noexcept {
    shape_ = std::exchange(other.shape_, Shape{0});
    size_ = std::exchange(other.size_, 0);
    buffer_ = std::move(other.buffer_);
    exposed_ = std::exchange(other.exposed_, false);
    blank_ = std::exchange(other.blank_, false);
    this->clear_stamp();
    return *this;
  }
  ~Tensor() = default;

  const Shape& shape() const { return shape_; }
  std::size_t rank() const { return shape_.size(); }
  std::size_t size() const { return size_; }
  /// True for a tensor that was default-constructed or moved from, and not for others with no elements. Also true for
  /// the zeros that a rule's closure is given where no derivative has arrived, until they are written.
  bool is_null() const { return buffer_.is_null() || blank_; }

  const T* data() const { return buffer_.as<T>(); }
  T* data() {
    if (!exposed_ && !buffer_.is_null()) {
      if (!buffer_.is_unique()) buffer_ = private_buffer();
      exposed_ = true;
      blank_ = false;
    }
    return buffer_.as<T>();
  }

  /// The element of a tensor that has exactly one.
  T item() const {
    if (size_ != 1) detail::refuse_item(shape_);
    return *data();
  }

  /// Takes one index for each axis, and checks them.
  template <class... Index>
  const T& operator()(Index... index) const {
    return data()[offset(index...)];
  }
  template <class... Index>
  T& operator()(Index... index) {
    return data()[offset(index...)];
  }

  Tensor& operator+=(const Tensor& other) { return *this = *this + other; }
  Tensor& operator-=(const Tensor& other) { return *this = *this - other; }
  Tensor& operator*=(const Tensor& other) { return *this = *this * other; }
  Tensor& operator/=(const Tensor& other) { return *this = *this / other; }
  Tensor& operator+=(T other) { return *this = *this + other; }
  Tensor& operator-=(T other) { return *this = *this - other; }
  Tensor& operator*=(T other) { return *this = *this * other; }
  Tensor& operator/=(T other) { return *this = *this / other; }

 private:
  friend struct detail::TensorAccess;

  Tensor(const Shape& shape, std::size_t size, detail::Buffer buffer)
      : shape_(shape), size_(size), buffer_(std::move(buffer)) {}

  detail::Buffer private_buffer() const { return detail::copied_buffer(shape_, data(), size_); }

  template <class... Index>
  std::size_t offset(Index... index) const {
    static_assert((std::is_integral_v<Index> && ...), "the indices of an ebb::Tensor are integers");
    if (sizeof...(Index) != rank()) detail::refuse_index({index...}, shape_);
    std::size_t result = 0;
    const std::int64_t* next_extent = shape_.begin();
    for (const std::size_t i : std::initializer_list<std::size_t>{static_cast<std::size_t>(index)...}) {
      const auto extent = static_cast<std::size_t>(*next_extent++);
      if (i >= extent) detail::refuse_index({index...}, shape_);
      result = result * extent + i;
    }
    return result;
  }

  Shape shape_{0};
  std::size_t size_ = 0;
  detail::Buffer buffer_;
  bool exposed_ = false;  // A writable pointer has been handed out, so the buffer must never be shared.
  bool blank_ = false;    // Null, but with a shape and zeros for elements.
};

/// Writes the shape, then the elements in row-major order.
template <class T>
[[no_derivative]] std::ostream& operator<<(std::ostream& stream, const Tensor<T>& x);

namespace detail {

/// A scalar beside a tensor takes no part in deduction, so that `x * 2` converts the 2.
template <class T>
using ScalarOf = typename Tensor<T>::value_type;

/// For code that fills a tensor and keeps no pointer into it, which leaves the tensor cheap to copy.
struct TensorAccess {
  template <class T>
  static Tensor<T> allocate(const char* operation, const Shape& shape) {
    const std::size_t size = element_count(operation, shape);
    return Tensor<T>(shape, size, Buffer(size * sizeof(T)));
  }

  template <class T>
  static Tensor<T> of_buffer(const Shape& shape, std::size_t size, Buffer buffer) {
    return Tensor<T>(shape, size, std::move(buffer));
  }

  template <class T>
  static Tensor<T> copy_of(const Shape& shape, const T* values, std::size_t count) {
    return of_buffer<T>(shape, count, copied_buffer(shape, values, count));
  }

  template <class T>
  static Tensor<T> blank(const Shape& shape) {
    Tensor<T> zeros(shape);
    zeros.blank_ = true;
    return zeros;
  }

  /// Shares the elements even where they are exposed.
  template <class T>
  static Tensor<T> alias(const Tensor<T>& x) {
    return of_buffer<T>(x.shape_, x.size_, x.buffer_);
  }

  template <class T>
  static const Buffer& buffer(const Tensor<T>& x) {
    return x.buffer_;
  }

  template <class T>
  static bool is_exposed(const Tensor<T>& x) {
    return x.exposed_;
  }

  template <class T>
  static bool owns_elements(const Tensor<T>& x) {
    return x.buffer_.is_unique() && !x.blank_;
  }

  /// Requires `owns_elements(x)`.
  template <class T>
  static T* elements(Tensor<T>& x) {
    return x.buffer_.template as<T>();
  }

  /// Requires a shape with as many elements as `x` has.
  template <class T>
  static Tensor<T> with_shape(Tensor<T> x, const Shape& shape) {
    if (x.is_null()) return Tensor<T>(shape);
    x.shape_ = shape;
    return x;
  }
};

template <class T>
Tensor<T> from_values(const Shape& shape, const std::vector<T>& values) {
  return TensorAccess::copy_of(shape, values.data(), values.size());
}

}  // namespace detail

template <class T>
Tensor<T> full(const Shape& shape, T value) {
  const std::size_t size = detail::element_count("Tensor", shape);
  return detail::TensorAccess::of_buffer<T>(shape, size, detail::filled_buffer(size, value));
}

template <class T>
[[no_derivative]] Tensor<T> zeros(const Shape& shape) {
  return Tensor<T>(shape);
}

/// Every element must be written before it is read.
template <class T>
[[no_derivative]] Tensor<T> uninitialized(const Shape& shape) {
  return detail::TensorAccess::allocate<T>("uninitialized", shape);
}

}  // namespace ebb
