// Joins a library's function to its model. The value is the library's, and only the derivatives are the model's.
#pragma once

#include <ebb/derivatives/models/model.h>
#include <ebb/rule.h>

namespace ebb::models {

inline constexpr int kHighestOrder = 4;

/// A partial derivative of the model's function, whose value at x is y. It is pure, so one that is not wanted is not
/// computed, and its rule is the same function one order up.
template <class Model, int Order, class T, class... Ts>
[[gnu::const, ebb::refuses("a special function has four derivatives, so take no more", "ebb::models::partial")]] T
partial([[maybe_unused]] Orders orders, [[no_derivative]] T y, [[maybe_unused]] Ts... x) {
  using Wide = std::common_type_t<T, double>;
  if constexpr (Order == 0)
    return y;
  else
    return std::isnan(y) ? y : static_cast<T>(derivative<Model, Order>(orders, y, Point<Wide, sizeof...(x)>{x...}));
}

template <class Model, int Order, class T, class... Ts, std::enable_if_t<(Order < kHighestOrder), bool> = true>
[[derivative_of(partial)]] auto partial_derivative(Orders orders, T y, Ts... x) {
  return with_pullback(partial<Model, Order>(orders, y, x...), [orders, y, x...](T v) {
    std::size_t axis = 0;
    const auto next = [&] { return orders + once_along(axis++); };
    return std::tuple<Ts...>{v * static_cast<Ts>(partial<Model, Order + 1>(next(), y, x...))...};
  });
}

/// y, with the derivatives that the model's function has at x.
template <class Model, class T, class... Ts>
T modelled(T y, Ts... x) {
  return partial<Model, 0>(0, y, static_cast<T>(x)...);
}

/// The slope of a model that does not need its function's value for it.
template <class Model, std::size_t Axis, class T, class... Ts>
T slope_of(T first, Ts... rest) {
  return partial<Model, 1>(once_along(Axis), T(0), first, static_cast<T>(rest)...);
}

/// y, with the derivatives of a formula for it. The formula's own value is then computed only if they need it.
template <class T>
[[gnu::const]] T revalued([[no_derivative]] T y, T /*formula*/) {
  return y;
}

template <class T>
[[derivative_of(revalued)]] auto revalued_derivative(T y, T /*formula*/) {
  return with_pullback(y, [](T v) { return v; });
}

/// The library's own function, for a model that needs its values at other arguments. It gives NaN for an error.
template <class Function, class... Options>
struct Neighbours {
  template <class... Arguments>
  static auto value(Arguments... x) noexcept -> decltype(Function::value(x..., Options()...)) {
#ifdef __cpp_exceptions
    try {
      return Function::value(x..., Options()...);
    } catch (...) {
      return kNaN<decltype(Function::value(x..., Options()...))>;
    }
#else
    return Function::value(x..., Options()...);
#endif
  }
};

/// What may follow a function's numbers: a policy, or the place for a sign.
template <class... Options>
using IfOptions = std::enable_if_t<((std::is_class_v<Options> || std::is_same_v<Options, int*>) && ...), bool>;

}  // namespace ebb::models

#define EBB_LIST(...) __VA_ARGS__
#define EBB_PASTE(a, b) a##b
#define EBB_JOIN(a, b) EBB_PASTE(a, b)
#define EBB_FIFTH(a, b, c, d, e, ...) e
#define EBB_COUNT(...) EBB_FIFTH(__VA_ARGS__, 4, 3, 2, 1, 0)

/// Stands in for the overloads of space::name, under each of the `names`, whose numbers are the `parameters`. These are
/// converted to T, the type of the value y. The last argument is a formula for y, which may name `Library`, the
/// function's Neighbours. Any other overload that has no stand-in is refused.
#define EBB_MODEL(space, name, names, parameters, ...) \
  EBB_MODEL_IN(EBB_JOIN(name##_of_, EBB_COUNT parameters), space::name, names, parameters, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): they are declarations
#define EBB_MODEL_IN(Function, function, names, parameters, ...)                                                      \
  struct Function {                                                                                                   \
    template <class... Arguments>                                                                                     \
    [[no_derivative]] static auto value(Arguments... given) -> decltype(function(given...)) {                         \
      return function(given...);                                                                                      \
    }                                                                                                                 \
    template <class T, class... Options, IfFloating<T> = true, models::IfOptions<Options...> = true>                  \
    static T model(T y, EBB_LIST parameters, const Options&...) {                                                     \
      using Library [[maybe_unused]] = models::Neighbours<Function, Options...>;                                      \
      return models::revalued<T>(y, __VA_ARGS__);                                                                     \
    }                                                                                                                 \
  };                                                                                                                  \
  template <class... Arguments, class T = decltype(Function::value(std::declval<Arguments>()...))>                    \
  [[ebb::stands_for names]] auto EBB_JOIN(Function, _by_value)(Arguments... given)                                    \
      -> decltype(Function::model<T>(T(), given...)) {                                                                \
    return Function::model<T>(Function::value(given...), given...);                                                   \
  }                                                                                                                   \
  template <class... Arguments, class T = decltype(Function::value(std::declval<Arguments>()...))>                    \
  [[ ebb::stands_for names, ebb::refuses("call it on float, double or long double", EBB_LIST names) ]] auto EBB_JOIN( \
      Function, _by_reference)(const Arguments&... given) -> decltype(Function::model<T>(T(), given...)) {            \
    return Function::model<T>(Function::value(given...), given...);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
