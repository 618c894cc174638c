// What a rule knows of one of its matrices: where its derivatives are, and the values that they are computed from.
#pragma once

#include <ebb/derivatives/linear/view.h>
#include <ebb/shadow.h>

namespace ebb::linear {

/// The closures work on the sweep's own derivatives wherever those lie side by side. So a pullback only adds to those
/// of a matrix that is read, and no closure touches the gaps between columns.
template <class T>
class Operand {
 public:
  static Operand read(const T* first, Shape shape) { return Operand(first, shape, false).keep(); }
  /// One that is read, but whose values no closure needs.
  static Operand unkept(const T* first, Shape shape) { return Operand(first, shape, false); }
  static Operand updated(T* first, Shape shape) { return Operand(first, shape, true); }

  /// Makes values() the present ones. A pullback runs when they may have changed, so it gets a copy on the tape.
  Operand& keep() {
    detail::Sweep& sweep = detail::Declarations::sweep();
    if (sweep.is_forward()) return *this;
    const Shape packed = values_.packed();
    char* memory = sweep.allocate(packed.span() * static_cast<Index>(sizeof(T)), detail::kCacheLine);
    const View<T> copy(reinterpret_cast<T*>(memory), packed);
    assign(values_, copy);
    values_ = copy;
    return *this;
  }

  View<const T> values() const { return values_; }
  /// False for a constant, which has no derivatives().
  bool is_active() const { return shadow_.is_wanted(); }
  View<T> derivatives() const { return {shadow_.data(), shape_}; }

 private:
  Operand(const T* first, Shape shape, bool is_written)
      : shadow_(detail::declare(first, shape.span(), true, is_written, /*in_place=*/true)),
        shape_(shape),
        values_(first, shape) {}

  Shadow<T> shadow_;
  Shape shape_;
  View<const T> values_;
};

}  // namespace ebb::linear
