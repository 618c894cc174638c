#include <ebb/tensor/tensor.h>

#include <algorithm>
#include <ostream>
#include <string>

namespace ebb {

template <class T>
std::ostream& operator<<(std::ostream& stream, const Tensor<T>& x) {
  stream << x.shape() << " [";
  for (std::size_t i = 0; i < x.size(); ++i) stream << (i == 0 ? "" : ", ") << x.data()[i];
  return stream << ']';
}

template std::ostream& operator<<(std::ostream&, const Tensor<float>&);
template std::ostream& operator<<(std::ostream&, const Tensor<double>&);
template std::ostream& operator<<(std::ostream&, const Tensor<std::int32_t>&);

namespace detail {

void refuse_index(const Shape& index, const Shape& shape) {
  throw ShapeError("Tensor::operator()", "index " + to_string(index), "one inside shape " + to_string(shape));
}

void refuse_item(const Shape& shape) {
  throw ShapeError("Tensor::item", "shape " + to_string(shape), "exactly one element");
}

template <class T>
Buffer copied_buffer(const Shape& shape, const T* values, std::size_t count) {
  const std::size_t expected = element_count("Tensor", shape);
  if (count != expected) {
    throw ShapeError("Tensor", std::to_string(count) + " values",
                     std::to_string(expected) + ", for shape " + to_string(shape));
  }
  Buffer buffer(count * sizeof(T));
  std::copy_n(values, count, buffer.as<T>());
  return buffer;
}

template <class T>
Buffer filled_buffer(std::size_t count, T value) {
  Buffer buffer(count * sizeof(T));
  std::fill_n(buffer.as<T>(), count, value);
  return buffer;
}

template Buffer copied_buffer(const Shape&, const float*, std::size_t);
template Buffer copied_buffer(const Shape&, const double*, std::size_t);
template Buffer copied_buffer(const Shape&, const std::int32_t*, std::size_t);
template Buffer filled_buffer(std::size_t, float);
template Buffer filled_buffer(std::size_t, double);
template Buffer filled_buffer(std::size_t, std::int32_t);

}  // namespace detail
}  // namespace ebb
