// Forward mode: the derivative in one direction, computed beside the value.
#pragma once

#include <ebb/detail/arguments/adjoints.h>
#include <ebb/in_place.h>

namespace ebb {
namespace detail {

/// Gives each vector and matrix of a shadow the size that its value now has.
struct Reshaper : Visitor {
  template <class T>
  void floats(std::size_t /*count*/, T* /*values*/, T* /*shadows*/) {}
  template <class W>
  void whole(W& /*value*/, W& /*shadow*/) {}

  template <class Vector>
  void reshape(Vector& values, Vector& shadows) {
    if constexpr (std::is_default_constructible_v<typename Vector::value_type>) shadows.resize(values.size());
  }

  template <class Size, class Matrix>
  void reshape_matrix(Size rows, Size cols, Matrix& shadows) {
    shadows.resize(rows, cols);
  }
};

/// The function may have resized or replaced what an argument owns, whose tangents are then not in its shadow.
template <class Argument>
void settle_shadow(Sweep& /*sweep*/, const Argument& /*argument*/) {}

template <class T>
void settle_shadow([[maybe_unused]] Sweep& sweep, [[maybe_unused]] const ActiveArgument<T>& argument) {
  using Element = typename ActiveArgument<T>::Element;
  if constexpr (!std::is_const_v<Element> && !std::is_trivially_copyable_v<Element>) {
    if (!sweep.is_written()) return;
    const Adjoints tangents = Adjoints::copy_of(sweep, argument.values, argument.count);
    Reshaper reshaper;
    zip_array(reshaper, argument.count, argument.values, argument.shadows);
    tangents.read<true>(argument.shadows, argument.count);
  }
}

template <class T>
void settle_shadow(Sweep& sweep, const Region<T>& region) {
  settle_shadow(sweep, region.memory);
}

/// Replaces the floating values in a copy of an object, which owns no others, by those in its shadow.
struct ShadowReader : Visitor {
  template <class T>
  void floats(std::size_t count, T* run) {
    const char* from = shadow + (reinterpret_cast<const char*>(run) - object);
    for (std::size_t i = 0; i < count; ++i) run[i] = frozen ? 0 : read_as<T>(from + i * sizeof(T));
  }

  const char* object = nullptr;
  const char* shadow = nullptr;
};

template <class T>
T tangent_of([[maybe_unused]] Sweep& sweep, ResultSlot<T>& result) {
  if constexpr (std::is_floating_point_v<T>) {
    return result.shadow();
  } else {
    T tangent(result.value());
    if constexpr (std::is_trivially_copyable_v<T>) {
      ShadowReader reader;
      reader.object = reinterpret_cast<const char*>(std::addressof(tangent));
      reader.shadow = static_cast<const char*>(result.slot().shadow);
      zip(reader, tangent);
    } else {
      if constexpr (!kIsWhole<T>) sweep.adopt(result.slot().value, sizeof(T), result.slot().shadow);
      Adjoints::to_read(sweep, std::addressof(result.value()), 1, true).template read<true>(std::addressof(tangent));
    }
    return tangent;
  }
}

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

template <auto F, unsigned Options = 0>
struct ForwardInPlace {
  using Result = ResultOf<F>;

  template <class Regions, class... Arguments>
  EBB_INLINE auto operator()(Regions& regions, Arguments... arguments) const {
    ResultSlot<Result> result;
    Sweep sweep(Flow::Forward);
    run<Mode::Forward, F, Options>(sweep, result.slot(), regions, arguments...);
    // The result may have taken over storage whose tangents are in an argument's shadow, so it is read first.
    const auto settle = [&] {
      (settle_shadow(sweep, arguments), ...);
      std::apply([&](const auto&... region) { (settle_shadow(sweep, region), ...); }, regions);
    };
    if constexpr (kMayHoldFloats<Result>) {
      Result tangent = tangent_of(sweep, result);
      std::pair<Result, Result> both(result.take(), std::move(tangent));
      settle();
      return both;
    } else {
      settle();
      return result.take();
    }
  }
};

}  // namespace

}  // namespace detail

/// Calls `F`, and gives a std::pair of its result and that result's tangent; or the result alone, if that is not of a
/// floating or class type. On entry each shadow holds the tangent of its argument's initial contents, and on return
/// that of the final contents.
template <auto F, class... Arguments>
static auto forward(Arguments&&... arguments) {
  static_assert(!detail::kStartsWithSeed<Arguments...>, "ebb: forward mode takes no seed");
  return detail::in_place<F>(detail::ForwardInPlace<F>(), std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
