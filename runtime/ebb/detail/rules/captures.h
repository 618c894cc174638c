// Measures the memory that a rule's closure owns. C++ cannot look into a lambda, so the tool writes where its
// containers are, as the arguments of these templates.
#pragma once

#include <ebb/detail/arguments/structure.h>
#include <ebb/detail/arguments/whole_nodes.h>

#include <tuple>

namespace ebb::detail {

/// How a class holds its elements.
enum class Storage : std::uint8_t {
  Array,     ///< Within itself.
  Optional,  ///< Likewise, if it has one.
  Vector,    ///< In a block with a capacity().
  Matrix,    ///< In a block with a size().
  Sparse,    ///< In Eigen's compressed storage.
  Nodes,
  Unique,
  Shared,
  Buffer,  ///< That of a tensor.
};

/// Counts what lies behind storage that is shared. Others may share parts of that, which are left out.
struct SharedBytes {
  void add(std::size_t more) { bytes += more; }
  template <class Buffer>
  void share(const Buffer& buffer) {
    bytes += buffer.is_unique() ? buffer.bytes() : 0;
  }
  void share(const void* /*storage*/, std::size_t /*bytes*/, const void* owner, Holdings::Weigh weigh) {
    bytes += weigh(owner, 1);
  }

  std::size_t bytes = 0;
};

/// A container of type `T` in an object. `Inner` are the parts of each of its elements.
template <Storage S, class T, std::size_t Offset, class... Inner>
struct Captured {
  template <class Meter, class Object>
  static void measure(Meter& meter, const Object& object) {
    const T& part = field<T>(object, Offset);
    if constexpr (S == Storage::Buffer) {
      meter.share(part);
    } else if constexpr (S == Storage::Shared) {
      meter.share(part.get(), 0, &part, weigh);
    } else if constexpr (S == Storage::Unique || S == Storage::Optional) {
      if (part) measure_element(meter, *part, S == Storage::Unique ? sizeof *part : 0);
    } else if constexpr (S == Storage::Sparse) {
      meter.add(static_cast<std::size_t>(part.allocatedSize()) * (sizeof *part.valuePtr() + sizeof *part.indexPtr()));
    } else if constexpr (S == Storage::Matrix) {
      meter.add(static_cast<std::size_t>(part.size()) * sizeof(typename T::value_type));
    } else if constexpr (S == Storage::Nodes) {
      for (const auto& element : part) measure_element(meter, element, sizeof element + 2 * sizeof(void*));
    } else {
      if constexpr (S == Storage::Vector) meter.add(part.capacity() * sizeof(typename T::value_type));
      if constexpr (sizeof...(Inner) > 0)
        for (const auto& element : part) measure_element(meter, element, 0);
    }
  }

 private:
  template <class Meter, class Element>
  static void measure_element(Meter& meter, [[maybe_unused]] const Element& element, std::size_t bytes) {
    meter.add(bytes);
    (Inner::measure(meter, element), ...);
  }

  static std::size_t weigh(const void* owner, long owners) {
    const T& pointer = *static_cast<const T*>(owner);
    SharedBytes total;
    if (pointer && pointer.use_count() <= owners) measure_element(total, *pointer, sizeof *pointer);
    return total.bytes;
  }
};

/// A part whose place in a lambda is known only where Clang lays that out.
template <class Known>
struct UnderClang {
  template <class Meter, class Object>
  static void measure([[maybe_unused]] Meter& meter, [[maybe_unused]] const Object& object) {
#ifdef __clang__
    Known::measure(meter, object);
#endif
  }
};

/// The parts of a closure that has `Size` bytes, unless the compiler has captured other things than the tool saw.
template <std::size_t Size = 0, class... Parts>
struct Captures {
  template <class Closure>
  static void measure([[maybe_unused]] Holdings& holdings, [[maybe_unused]] const Closure& closure) {
    if constexpr (sizeof(Closure) == Size) (Parts::measure(holdings, closure), ...);
  }
};

/// Counts the containers of floating values in an object that has a derivative.
struct StorageMeter : Visitor {
  explicit StorageMeter(Holdings& owner) : holdings(&owner) {}

  template <class T>
  void storage(std::size_t count, T* /*block*/) {
    holdings->add(count * sizeof(T));
  }
  template <class W>
  void whole(W& value) {
    holdings->share(WholeTraits<W>::storage(value));
  }
  template <class T>
  void floats(std::size_t /*count*/, T* /*run*/) {}

  template <class... Objects>
  void measure(const std::tuple<Objects...>& objects) {
    std::apply([&](const Objects&... object) { (zip(*this, object), ...); }, objects);
  }

  Holdings* holdings;
};

/// Counts the tangents of the whole values in a result, which their nodes keep until the sweep ends.
struct TangentMeter : Visitor {
  explicit TangentMeter(Sweep& owner) : sweep(&owner) {}

  template <class W>
  void whole(W& value) {
    if (const Node<W>* node = find_node(*sweep, value)) hold(*sweep, node->adjoint);
  }
  template <class T>
  void floats(std::size_t /*count*/, T* /*run*/) {}

  Sweep* sweep;
};

}  // namespace ebb::detail
