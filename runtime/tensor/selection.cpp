#include <ebb/tensor/selection.h>

#include <utility>

#include "output.h"
#include "shapes.h"
#include "strided.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "selection.cpp"
#include <hwy/foreach_target.h>

#include "dispatch.h"
#include "lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

template <Pick Rule, class T>
void pick_block(const T* x, const T* y, Sink<T> z, std::int64_t count, Record<T> record) {
  const bool records = record.next != nullptr;
  write_each(z, count, [&](auto d, std::int64_t i) {
    const auto first = hn::LoadU(d, x + i);
    const auto second = hn::LoadU(d, y + i);
    const auto second_wins = beats<Rule != Pick::minimum>(second, first);
    if (records) record.write(d, Rule == Pick::relu ? hn::Lt(first, second) : second_wins);
    return hn::IfThenElse(second_wins, second, first);
  });
}

template <class T>
void pick_kernel(Pick rule, const Tensor<T>& x, const Tensor<T>& y, const Shape& shape, Sink<T> z, Buffer* record) {
  if (record != nullptr) *record = Buffer(Record<T>::bytes(product(shape)) + Record<T>::slack);
  for_each_block(x, y, shape, [&](const T* xs, const T* ys, std::int64_t begin, std::int64_t count) {
    const Record<T> masks{record == nullptr ? nullptr : record->as<std::uint8_t>() + Record<T>::bytes(begin)};
    switch (rule) {
      case Pick::minimum: return pick_block<Pick::minimum>(xs, ys, z + begin, count, masks);
      case Pick::maximum: return pick_block<Pick::maximum>(xs, ys, z + begin, count, masks);
      case Pick::relu: return pick_block<Pick::relu>(xs, ys, z + begin, count, masks);
    }
  });
}

template <class T>
void where_picked_kernel(const T* v, const Buffer& record, Operand operand, Sink<T> result, std::int64_t begin,
                         std::int64_t end) {
  Record<T> masks{record.as<std::uint8_t>() + Record<T>::bytes(begin)};
  const auto write = [&](auto select) {
    write_each(result + begin, end - begin,
               [&](auto d, std::int64_t i) { return select(masks.read(d), hn::LoadU(d, v + begin + i)); });
  };
  if (operand == Operand::second) {
    write([](auto second_won, auto cotangent) { return hn::IfThenElseZero(second_won, cotangent); });
  } else {
    write([](auto second_won, auto cotangent) { return hn::IfThenZeroElse(second_won, cotangent); });
  }
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {

template <class T>
Tensor<T> pick(Pick rule, const Tensor<T>& x, const Tensor<T>& y, Buffer* record) {
  // The operands of relu always broadcast, so no error needs its name.
  const char* operation = rule == Pick::minimum ? "minimum" : "maximum";
  const Shape shape = broadcast_shapes(operation, x.shape(), y.shape());
  Output<T> output(operation, shape);
  EBB_DISPATCH(pick_kernel<T>)(rule, x, y, shape, output.sink(x.size() + y.size()), record);
  return output.finish();
}

template <class T>
Tensor<T> where_picked(Tensor<T> v, const Buffer& record, Operand operand) {
  const T* cotangents = std::as_const(v).data();
  const auto size = static_cast<std::int64_t>(v.size());
  const auto kernel = EBB_DISPATCH(where_picked_kernel<T>);
  overwrite("where_picked", v, v.shape(), [&](Sink<T> sink) {
    for_each_range(
        size, [&](std::int64_t begin, std::int64_t end) { kernel(cotangents, record, operand, sink, begin, end); });
  });
  return v;
}

template Tensor<float> pick(Pick, const Tensor<float>&, const Tensor<float>&, Buffer*);
template Tensor<double> pick(Pick, const Tensor<double>&, const Tensor<double>&, Buffer*);
template Tensor<std::int32_t> pick(Pick, const Tensor<std::int32_t>&, const Tensor<std::int32_t>&, Buffer*);
template Tensor<float> where_picked(Tensor<float>, const Buffer&, Operand);
template Tensor<double> where_picked(Tensor<double>, const Buffer&, Operand);

}  // namespace ebb::detail
#endif
