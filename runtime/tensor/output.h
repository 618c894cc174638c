// Where a kernel's results go.
#pragma once

#include <ebb/tensor/tensor.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace ebb::detail {

/// A tensor this large will have left the cache before it is read. Writing it past the cache saves loading its old
/// contents, which is half the traffic.
inline constexpr std::size_t streaming_bytes = std::size_t{12} << 20;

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
  Sink<T> sink() { return {data(), tensor_.size() * sizeof(T) >= streaming_bytes}; }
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
    write(output.sink());
    target = output.finish();
  }
}

}  // namespace ebb::detail
