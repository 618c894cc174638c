#include <ebb/tensor/losses.h>

#include <string>

namespace ebb::detail {
namespace {

constexpr const char* operation = "softmax_cross_entropy";

void check_logits(const Shape& logits) {
  if (logits.size() != 2) throw ShapeError(operation, "logits of shape " + to_string(logits), "(N, C)");
}

[[noreturn]] void refuse_labels(const Shape& labels, const Shape& expected, const Shape& logits) {
  throw ShapeError(operation, "labels of shape " + to_string(labels),
                   to_string(expected) + ", for logits of shape " + to_string(logits));
}

}  // namespace

// Subtracting each row's maximum changes nothing, and keeps `exp` from overflowing.
template <class T>
Tensor<T> log_probabilities(const Tensor<T>& logits, const Shape& labels) {
  check_logits(logits.shape());
  if (labels != logits.shape()) refuse_labels(labels, logits.shape(), logits.shape());
  Tensor<T> shifted = logits - max(logits, 1, keep_dims);
  map_into(shifted, Binary::subtract, shifted, log(sum(exp(shifted), 1, keep_dims)));
  return shifted;
}

template <class T>
Tensor<T> cross_entropy(const Tensor<T>& log_p, const Tensor<T>& labels) {
  return sum(map(Binary::chain_multiply, labels, log_p)) / -static_cast<T>(labels.shape()[0]);
}

template <class T>
Tensor<T> one_hot(const Tensor<std::int32_t>& labels, const Shape& logits) {
  check_logits(logits);
  if (labels.shape() != Shape{logits[0]}) refuse_labels(labels.shape(), {logits[0]}, logits);
  const std::int64_t classes = logits[1];
  Tensor<T> result(logits);
  T* row = TensorAccess::elements(result);
  for (std::size_t i = 0; i < labels.size(); ++i, row += classes) {
    const std::int32_t label = labels.data()[i];
    if (label < 0 || label >= classes) {
      throw ShapeError(operation, "label " + std::to_string(label) + " in row " + std::to_string(i),
                       "one in [0, " + std::to_string(classes) + ")");
    }
    row[label] = 1;
  }
  return result;
}

template Tensor<float> log_probabilities(const Tensor<float>&, const Shape&);
template Tensor<double> log_probabilities(const Tensor<double>&, const Shape&);
template Tensor<float> cross_entropy(const Tensor<float>&, const Tensor<float>&);
template Tensor<double> cross_entropy(const Tensor<double>&, const Tensor<double>&);
template Tensor<float> one_hot(const Tensor<std::int32_t>&, const Shape&);
template Tensor<double> one_hot(const Tensor<std::int32_t>&, const Shape&);

}  // namespace ebb::detail
