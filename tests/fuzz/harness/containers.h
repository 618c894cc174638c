// Builds and reads arguments of any nesting of containers, without Ebb's help.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>

#include "program.h"

namespace fuzz {

template <class A, class B>
struct Record {
  A first;
  int tag;
  B second;
};

template <class T>
struct Module {
  virtual ~Module() = default;
  virtual T& weights() = 0;
};

template <class T>
struct Layer : Module<T> {
  T& weights() override { return held; }
  T held{};
};

/// Owns an object whose type only the run knows.
template <class T>
struct Polymorphic {
  T& operator*() const { return module->weights(); }
  std::unique_ptr<Module<T>> module = std::make_unique<Layer<T>>();
};

/// Two elements. Ebb's builds put ebb::Tensor in its place.
template <class R>
struct TensorOf {
  using Type = std::array<R, 2>;
};

template <template <class...> class Template, class T>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template, Template<Arguments...>> = true;
template <template <class...> class Template, class T>
inline constexpr bool kIs<Template, const T> = kIs<Template, T>;

template <class T>
inline constexpr bool kIsScalar = std::is_floating_point_v<T> || std::is_same_v<const T, const Dual>;
template <class T>
inline constexpr bool kIsBox = kIs<std::unique_ptr, T> || kIs<std::optional, T> || kIs<Polymorphic, T>;
template <class T, class = void>
inline constexpr bool kIsTensor = false;
template <class T>
inline constexpr bool kIsTensor<T, std::void_t<typename T::whole_type>> = true;

/// Gives objects their sizes and values. Those that start from one `shape` come out alike.
template <class R>
struct Builder {
  template <class T>
  void build(T& x) {
    if constexpr (kIsScalar<T>) {
      x = *next++;
    } else if constexpr (kIsTensor<T>) {
      x = T({2}, {next[0], next[1]});
      next += 2;
    } else if constexpr (kIs<Record, T>) {
      build(x.first);
      build(x.second);
    } else if constexpr (kIs<Polymorphic, T>) {
      build(*x);
    } else if constexpr (kIs<std::unique_ptr, T>) {
      build(*(x = std::make_unique<typename T::element_type>()));
    } else if constexpr (kIs<std::optional, T>) {
      build(x.emplace());
    } else if constexpr (kIs<std::map, T>) {
      for (int key = 0, count = length(); key < count; ++key) build(x[key]);
    } else {
      if constexpr (kIs<std::vector, T> || kIs<std::deque, T> || kIs<std::list, T>) {
        // Growing would need elements that can be copied, or moved without throwing.
        x = T(length() + spare);
        for (int i = 0; i < spare; ++i) x.pop_back();
      }
      for (auto& element : x) build(element);
    }
  }

  int length() { return 1 + shape++ % 3; }

  const R* next;
  int shape;
  int spare;  ///< Of each vector's capacity.
};

/// Calls `visit` with each scalar and each tensor, in the order of ebb::flatten.
template <class T, class Visit>
void for_each_leaf(T& x, Visit visit) {
  if constexpr (kIsScalar<T> || kIsTensor<T>) {
    visit(x);
  } else if constexpr (kIs<Record, T>) {
    for_each_leaf(x.first, visit);
    for_each_leaf(x.second, visit);
  } else if constexpr (kIs<std::pair, T>) {
    for_each_leaf(x.second, visit);
  } else if constexpr (kIsBox<T>) {
    for_each_leaf(*x, visit);
  } else {
    for (auto& element : x) for_each_leaf(element, visit);
  }
}

template <class Number, class T>
void append(std::vector<Number>& all, const T& x) {
  for_each_leaf(x, [&](const auto& leaf) {
    if constexpr (kIsTensor<std::decay_t<decltype(leaf)>>)
      all.insert(all.end(), leaf.data(), leaf.data() + leaf.size());
    else
      all.push_back(leaf);
  });
}

// ---- What programs call ----

/// Some scalar, for any `i`.
template <class R, class T>
std::conditional_t<std::is_const_v<T>, const R, R>& at(T& x, std::size_t i) {
  if constexpr (kIsScalar<T>)
    return x;
  else if constexpr (kIsTensor<T>)
    return x(i % 2);
  else if constexpr (kIs<Record, T>)
    return i % 2 == 0 ? at<R>(x.first, i / 2) : at<R>(x.second, i / 2);
  else if constexpr (kIs<std::pair, T>)
    return at<R>(x.second, i);
  else if constexpr (kIsBox<T>)
    return at<R>(
        static_cast<std::conditional_t<std::is_const_v<T>, const std::decay_t<decltype(*x)>&, decltype(*x)>>(*x), i);
  else
    return at<R>(*std::next(x.begin(), static_cast<long>(i % x.size())), i / x.size());
}

template <class R, class T>
R squares(const T& x) {
  R total(0);
  for_each_leaf(x, [&](const auto& leaf) {
    if constexpr (kIsTensor<std::decay_t<decltype(leaf)>>)
      total += sum(leaf * leaf).item();
    else
      total += leaf * leaf;
  });
  return total;
}

/// Returns `value`. If a vector of scalars has the capacity, the value goes by way of a new element of it.
template <class R, class T>
R through_spare(T& x, R value) {
  if constexpr (std::is_same_v<T, std::vector<R>>) {
    if (x.size() == x.capacity()) return value;
    x.push_back(value);
    value = x.back();
    x.pop_back();
  } else if constexpr (kIs<std::vector, T>) {
    return through_spare(x.back(), value);
  } else if constexpr (kIs<Record, T>) {
    return through_spare(x.first, through_spare(x.second, value));
  }
  return value;
}

}  // namespace fuzz
