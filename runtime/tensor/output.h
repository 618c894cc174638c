// Where a kernel's results go.
#pragma once

#include <ebb/tensor/tensor.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace ebb::detail {

/// Whether a result will have left the cache before it is read, pushed out by itself or by the input that it is made
/// from. Writing it past the cache then saves loading its old contents, which is half the traffic.
constexpr bool should_stream(std::size_t result_bytes, std::size_t input_bytes) {
  return result_bytes + (std::min(result_bytes, input_bytes) / 2) >= std::size_t{12} << 20;
}

template <class T>
struct Sink {
  T* elements;
  bool streams;

  Sink operator+(std::int64_t offset) const { return {elements + offset, streams}; }
};

/// A new tensor, while it is being written.
template <class T>
class Output {
 public:
  Output(const char* operation, const Shape& shape) : tensor_(TensorAccess::allocate<T>(operation, shape)) {}

  std::int64_t size() const { return static_cast<std::int64_t>(tensor_.size()); }
  T* data() { return TensorAccess::elements(tensor_); }
  /// Only for use inside `parallel_for`, which orders streaming stores.
  Sink<T> sink(std::size_t input_size) {
    return {data(), should_stream(tensor_.size() * sizeof(T), input_size * sizeof(T))};
  }
  Tensor<T> finish() { return std::move(tensor_); }

 private:
  Tensor<T> tensor_;
};

/// Gives `target` the shape and lets `write(sink)` fill it, in place where no other tensor would see the change.
/// The old elements stay readable meanwhile.
template <class T, class Write>
void overwrite(const char* operation, Tensor<T>& target, const Shape& shape, const Write& write) {
  if (TensorAccess::owns_elements(target) && target.shape() == shape) {
    write(Sink<T>{TensorAccess::elements(target), false});
  } else {
    Output<T> output(operation, shape);
    write(output.sink(output.size()));
    target = output.finish();
  }
}

}  // namespace ebb::detail
