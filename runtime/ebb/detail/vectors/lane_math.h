// Mathematical functions in lanes: glibc's libmvec where there is one, which libm links by itself, and otherwise the
// scalar functions. libmvec is accurate to four units in the last place. Each also takes a scalar, which it rounds as
// it would a lane.
#pragma once

#include <ebb/detail/vectors/lanes.h>

#include <cmath>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpsabi"

namespace ebb::detail {
inline namespace EBB_VECTOR_NAMESPACE {
namespace lanewise {

using Doubles = VectorOf<double, EBB_VECTOR_BYTES / sizeof(double)>::Type;
using Floats = VectorOf<float, EBB_VECTOR_BYTES / sizeof(float)>::Type;

template <class T, int Parts = 1>
using Register = Pack<T, sizeof(T), Parts>;

/// With its lanes repeated, or cut short.
template <class To, class From>
EBB_INLINE To resized(const From& from) {
  return To::of([&](int lane) { return from[static_cast<int>(lane % From::kLanes)]; });
}

/// Floats beside doubles take half of each register. These fill theirs.
template <class P>
EBB_INLINE auto filled(const P& x) {
  return resized<Register<typename P::Scalar, (P::kParts + 1) / 2>>(x);
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)
#if defined(__x86_64__) && defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)

// The names are those of the x86-64 vector function ABI.
#if EBB_VECTOR_BYTES == 64
#define EBB_OF_DOUBLES(arguments, name) _ZGVeN8##arguments##_##name
#define EBB_OF_FLOATS(arguments, name) _ZGVeN16##arguments##_##name##f
#elif EBB_VECTOR_BYTES == 32
#define EBB_OF_DOUBLES(arguments, name) _ZGVdN4##arguments##_##name
#define EBB_OF_FLOATS(arguments, name) _ZGVdN8##arguments##_##name##f
#else
#define EBB_OF_DOUBLES(arguments, name) _ZGVbN2##arguments##_##name
#define EBB_OF_FLOATS(arguments, name) _ZGVbN4##arguments##_##name##f
#endif

#define EBB_LANEWISE(name, arguments, PARAMETERS)                                                  \
  extern "C" [[gnu::const]] Doubles EBB_OF_DOUBLES(arguments, name)(PARAMETERS(Doubles)) noexcept; \
  extern "C" [[gnu::const]] Floats EBB_OF_FLOATS(arguments, name)(PARAMETERS(Floats)) noexcept;    \
  template <class P, class... More>                                                                \
  EBB_INLINE P name(P x, const More&... more) {                                                    \
    if constexpr (std::is_floating_point_v<P>) {                                                   \
      return name(Register<P>(x), Register<P>(more)...)[0];                                        \
    } else if constexpr (sizeof(typename P::Part) != EBB_VECTOR_BYTES) {                           \
      return resized<P>(name(filled(x), filled(more)...));                                         \
    } else {                                                                                       \
      EBB_UNROLLED for (int k = 0; k < P::kParts; ++k) {                                           \
        if constexpr (std::is_same_v<typename P::Scalar, float>)                                   \
          x.part[k] = EBB_OF_FLOATS(arguments, name)(x.part[k], more.part[k]...);                  \
        else                                                                                       \
          x.part[k] = EBB_OF_DOUBLES(arguments, name)(x.part[k], more.part[k]...);                 \
      }                                                                                            \
      return x;                                                                                    \
    }                                                                                              \
  }

#else

#define EBB_LANEWISE(name, arguments, PARAMETERS)                                             \
  template <class P, class... More>                                                           \
  EBB_INLINE P name(const P& x, const More&... more) {                                        \
    if constexpr (std::is_floating_point_v<P>)                                                \
      return std::name(x, more...);                                                           \
    else                                                                                      \
      return each_lane<P>([](auto... scalars) { return std::name(scalars...); }, x, more...); \
  }

#endif

#define EBB_ONE(T) T
#define EBB_TWO(T) T, T
#define EBB_UNARY(name) EBB_LANEWISE(name, v, EBB_ONE)

EBB_UNARY(exp)
EBB_UNARY(exp2)
EBB_UNARY(expm1)
EBB_UNARY(log)
EBB_UNARY(log2)
EBB_UNARY(log10)
EBB_UNARY(log1p)
EBB_UNARY(sin)
EBB_UNARY(cos)
EBB_UNARY(tan)
EBB_UNARY(asin)
EBB_UNARY(acos)
EBB_UNARY(atan)
EBB_UNARY(sinh)
EBB_UNARY(cosh)
EBB_UNARY(tanh)
EBB_UNARY(asinh)
EBB_UNARY(acosh)
EBB_UNARY(atanh)
EBB_UNARY(cbrt)
EBB_UNARY(erf)
EBB_UNARY(erfc)
EBB_LANEWISE(atan2, vv, EBB_TWO)
EBB_LANEWISE(pow, vv, EBB_TWO)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

#undef EBB_UNARY
#undef EBB_TWO
#undef EBB_ONE
#undef EBB_LANEWISE
#undef EBB_OF_FLOATS
#undef EBB_OF_DOUBLES

/// An instruction, and exact.
template <class P>
EBB_INLINE P sqrt(P x) {
#if defined(__clang__) && __has_builtin(__builtin_elementwise_sqrt)
  EBB_UNROLLED for (auto& part : x.part) part = __builtin_elementwise_sqrt(part);
  return x;
#else
  return each_lane<P>([](auto scalar) { return std::sqrt(scalar); }, x);
#endif
}

}  // namespace lanewise
}  // namespace EBB_VECTOR_NAMESPACE
}  // namespace ebb::detail

#pragma GCC diagnostic pop
