// Values in SIMD lanes, for generated loops that run several iterations at once. The width follows the target.
#pragma once

#include <ebb/detail/hints.h>
#include <ebb/detail/sweep/accesses.h>
#include <ebb/detail/sweep/transfer.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#if defined(__AVX512F__)
#define EBB_VECTOR_BYTES 64
#define EBB_VECTOR_NAMESPACE vectors_of_64
#elif defined(__AVX2__)
#define EBB_VECTOR_BYTES 32
#define EBB_VECTOR_NAMESPACE vectors_of_32
#else
#define EBB_VECTOR_BYTES 16
#define EBB_VECTOR_NAMESPACE vectors_of_16
#endif

// Both drivers define EBB_NO_CONTRACTION under -ffp-contract=off, for which Clang has no macro.
#if defined(__clang__) && !defined(EBB_NO_CONTRACTION)
#define EBB_MAY_CONTRACT _Pragma("clang fp contract(fast)")
#else
#define EBB_MAY_CONTRACT
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpsabi"  // All of this is inlined, so how vectors are passed does not matter.

namespace ebb::detail {

/// For a test that nearly always holds.
template <class T>
EBB_INLINE bool is_finite(T value) {
  return __builtin_expect(__builtin_isfinite(value), 1) != 0;
}

// For values on which a decision depends. Each is fused with a sum, or not, by the rules that the source's own
// expression follows.

template <class T>
[[gnu::always_inline]] EBB_HOST_DEVICE inline T rounded_product(T a, T b) {
  return a * b;
}

template <class T>
[[gnu::always_inline]] EBB_HOST_DEVICE inline T multiply_add(T a, T b, T c) {
  return a * b + c;
}

/// The bytes that a loop touches through one subscript: from `base + first` to `base + last`, in either order.
struct Extent {
  long base;
  long first;
  long last;
  long size;
};

inline bool are_apart(Extent a, Extent b) {
  const auto below = [](Extent low, Extent high) {
    return low.base + std::max(low.first, low.last) + low.size <= high.base + std::min(high.first, high.last);
  };
  return below(a, b) || below(b, a);
}

// Files built for different targets may be linked together.
inline namespace EBB_VECTOR_NAMESPACE {

template <class T, std::size_t Lanes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T))));  // NOLINT(modernize-use-using): g++ needs a typedef
};

/// A `T` in each lane. There are as many lanes as fill `Parts` registers with values of `Unit` bytes.
/// A bool is held as an integer of that size, with all bits set or none.
template <class T, int Unit, int Parts>
struct Pack {
  static constexpr int kParts = Parts;
  static constexpr int kPerPart = EBB_VECTOR_BYTES / Unit;
  static constexpr long kLanes = static_cast<long>(Parts) * kPerPart;
  using Scalar = T;
  using Mask = Pack<bool, Unit, Parts>;

  using Element =
      std::conditional_t<std::is_same_v<T, bool>, std::conditional_t<Unit == 8, std::int64_t, std::int32_t>, T>;
  using Part = typename VectorOf<Element, kPerPart>::Type;

  Pack() = default;

  EBB_INLINE explicit Pack(T value) { EBB_UNROLLED for (Part& each : part) each = element_of(value) - Part{}; }

  template <class From>
  EBB_INLINE explicit Pack(const Pack<From, Unit, Parts>& from) {
    EBB_UNROLLED for (int k = 0; k < Parts; ++k) {
      if constexpr (std::is_same_v<From, bool>)
        part[k] = __builtin_convertvector(-from.part[k], Part);
      else
        part[k] = __builtin_convertvector(from.part[k], Part);
    }
  }

  /// From a function of the lane's number.
  template <class Function>
  EBB_INLINE static Pack of(const Function& function) {
    Pack result;
    EBB_UNROLLED for (int k = 0; k < Parts; ++k)
        fill(result.part[k], function, k * kPerPart, std::make_integer_sequence<int, kPerPart>());
    return result;
  }

  EBB_INLINE T operator[](int lane) const { return static_cast<T>(part[lane / kPerPart][lane % kPerPart]); }

  Part part[Parts];

 private:
  EBB_INLINE static Element element_of(T value) {
    return std::is_same_v<T, bool> ? -static_cast<Element>(value) : static_cast<Element>(value);
  }

  template <class Function, int... Lane>
  EBB_INLINE static void fill(Part& target, const Function& function, int first,
                              std::integer_sequence<int, Lane...> /*lanes*/) {
    target = Part{element_of(function(first + Lane))...};
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EBB_PACK_OPERATOR(Result, name, expression)                                                         \
  template <class T, int Unit, int Parts>                                                                   \
  EBB_INLINE Pack<Result, Unit, Parts> name(const Pack<T, Unit, Parts>& x, const Pack<T, Unit, Parts>& y) { \
    EBB_MAY_CONTRACT                                                                                        \
    Pack<Result, Unit, Parts> result;                                                                       \
    EBB_UNROLLED for (int k = 0; k < Parts; ++k) {                                                          \
      const auto& a = x.part[k];                                                                            \
      const auto& b = y.part[k];                                                                            \
      result.part[k] = expression;                                                                          \
    }                                                                                                       \
    return result;                                                                                          \
  }
#define EBB_PACK_ARITHMETIC(symbol) EBB_PACK_OPERATOR(T, operator symbol, a symbol b)
#define EBB_PACK_COMPARISON(symbol) \
  EBB_PACK_OPERATOR(bool, operator symbol, __builtin_convertvector(a symbol b, typename decltype(result)::Part))
// NOLINTEND(bugprone-macro-parentheses)

EBB_PACK_ARITHMETIC(+)
EBB_PACK_ARITHMETIC(-)
EBB_PACK_ARITHMETIC(*)
EBB_PACK_ARITHMETIC(/)
EBB_PACK_ARITHMETIC(%)
EBB_PACK_ARITHMETIC(&)
EBB_PACK_ARITHMETIC(|)
EBB_PACK_ARITHMETIC(^)
EBB_PACK_ARITHMETIC(<<)
EBB_PACK_ARITHMETIC(>>)
EBB_PACK_COMPARISON(==)
EBB_PACK_COMPARISON(!=)
EBB_PACK_COMPARISON(<)
EBB_PACK_COMPARISON(<=)
EBB_PACK_OPERATOR(T, operator&&, a& b)
EBB_PACK_OPERATOR(T, operator||, a | b)
// As the scalar ones: a zero adjoint contributes zero.
EBB_PACK_OPERATOR(T, times, a*(a != 0 ? b : typename decltype(result)::Part{}))
EBB_PACK_OPERATOR(T, over, a / (a != 0 ? b : 1 - typename decltype(result)::Part{}))

#undef EBB_PACK_COMPARISON
#undef EBB_PACK_ARITHMETIC
#undef EBB_PACK_OPERATOR

template <class T, int Unit, int Parts>
EBB_INLINE Pack<T, Unit, Parts> rounded_product(Pack<T, Unit, Parts> x, const Pack<T, Unit, Parts>& y) {
  EBB_UNROLLED for (int k = 0; k < Parts; ++k) x.part[k] *= y.part[k];
  return x;
}

template <class T, int Unit, int Parts>
EBB_INLINE Pack<T, Unit, Parts> multiply_add(Pack<T, Unit, Parts> x, const Pack<T, Unit, Parts>& y,
                                             const Pack<T, Unit, Parts>& z) {
  EBB_UNROLLED for (int k = 0; k < Parts; ++k) x.part[k] = x.part[k] * y.part[k] + z.part[k];
  return x;
}

template <class T, int Unit, int Parts>
EBB_INLINE Pack<T, Unit, Parts> operator-(Pack<T, Unit, Parts> x) {
  EBB_UNROLLED for (auto& each : x.part) each = -each;
  return x;
}

template <class T, int Unit, int Parts>
EBB_INLINE Pack<T, Unit, Parts> operator~(Pack<T, Unit, Parts> x) {
  EBB_UNROLLED for (auto& each : x.part) each = ~each;
  return x;
}

template <int Unit, int Parts>
EBB_INLINE Pack<bool, Unit, Parts> operator!(const Pack<bool, Unit, Parts>& x) {
  return ~x;
}

template <class P>
EBB_INLINE P blend(const typename P::Mask& mask, const P& yes, const P& no) {
  using Selector = decltype(yes.part[0] < no.part[0]);
  P result;
  EBB_UNROLLED for (int k = 0; k < P::kParts; ++k) result.part[k] =
      __builtin_convertvector(mask.part[k], Selector) < 0 ? yes.part[k] : no.part[k];
  return result;
}

// ---- Across lanes ----

template <class P>
EBB_INLINE P lane_numbers() {
  return P::of([](int lane) { return lane; });
}

/// Combines the lanes of one vector, by halves.
template <class Element, std::size_t Lanes, class Vector, class Combine>
EBB_INLINE Element reduce(const Vector& vector, const Combine& combine) {
  if constexpr (Lanes == 2) {
    Element result = vector[0];
    combine(result, vector[1]);
    return result;
  } else {
    typename VectorOf<Element, Lanes / 2>::Type halves[2];
    std::memcpy(halves, &vector, sizeof halves);
    combine(halves[0], halves[1]);
    return reduce<Element, Lanes / 2>(halves[0], combine);
  }
}

template <class P>
EBB_INLINE typename P::Scalar sum_of(const P& x) {
  EBB_MAY_CONTRACT
  auto total = x.part[0];
  EBB_UNROLLED for (int k = 1; k < P::kParts; ++k) total += x.part[k];
  return reduce<typename P::Element, P::kPerPart>(total, [](auto& sum, const auto& term) { sum += term; });
}

EBB_INLINE bool any_lane(bool only) { return only; }

template <class Mask>
EBB_INLINE bool any_lane(const Mask& mask) {
  auto total = mask.part[0];
  EBB_UNROLLED for (int k = 1; k < Mask::kParts; ++k) total |= mask.part[k];
#if EBB_VECTOR_BYTES == 32
  return __builtin_ia32_movmskps256(reinterpret_cast<typename VectorOf<float, 8>::Type>(total)) != 0;
#else
  return reduce<typename Mask::Element, Mask::kPerPart>(total, [](auto& any, const auto& other) { any |= other; }) != 0;
#endif
}

template <class P>
EBB_INLINE typename P::Scalar last_lane(const P& x) {
  return x[P::kLanes - 1];
}

template <class P>
EBB_INLINE P reversed(const P& x) {
  return P::of([&](int lane) { return x[P::kLanes - 1 - lane]; });
}

template <class Part, int... Lane>
EBB_INLINE void shift_part(Part& result, const Part& before, const Part& own,
                           std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __NVCC__  // It does not expand a pack in this built-in.
  for (const int lane : {Lane...}) result[lane] = lane == 0 ? before[sizeof...(Lane) - 1] : own[lane - 1];
#else
  result = __builtin_shufflevector(before, own, (Lane + sizeof...(Lane) - 1)...);
#endif
}

/// Moves each value up a lane. The first lane takes the last of `before`.
template <class P>
EBB_INLINE P shift_in(const P& before, const P& x) {
  P result;
  EBB_UNROLLED for (int k = 0; k < P::kParts; ++k)
      shift_part(result.part[k], k == 0 ? before.part[P::kParts - 1] : x.part[k - 1], x.part[k],
                 std::make_integer_sequence<int, P::kPerPart>());
  return result;
}

// ---- Memory. Lanes are adjacent, or else `at` is a stride or a Pack of offsets, in bytes. ----

EBB_INLINE long offset_in(long stride, int lane) { return stride * lane; }

template <int Unit, int Parts>
EBB_INLINE long offset_in(const Pack<long, Unit, Parts>& offsets, int lane) {
  return offsets[lane];
}

// The base may be null, with whole addresses for offsets.
EBB_INLINE char* displaced(const void* base, long offset) {
  return reinterpret_cast<char*>(reinterpret_cast<long>(base) + offset);  // NOLINT(performance-no-int-to-ptr)
}

template <class P>
EBB_INLINE P load_lanes(const void* from) {
  using Stored =
      typename VectorOf<std::conditional_t<std::is_same_v<typename P::Scalar, bool>, signed char, typename P::Scalar>,
                        P::kPerPart>::Type;
  P result;
  EBB_UNROLLED for (int k = 0; k < P::kParts; ++k) {
    Stored stored;
    std::memcpy(&stored, static_cast<const char*>(from) + k * sizeof stored, sizeof stored);
    result.part[k] = __builtin_convertvector(stored, typename P::Part);
    if constexpr (std::is_same_v<typename P::Scalar, bool>) result.part[k] = result.part[k] != 0;
  }
  return result;
}

template <class P, class At>
EBB_INLINE P load_lanes(const void* from, const At& at) {
  return P::of([&](int lane) { return read_as<typename P::Scalar>(displaced(from, offset_in(at, lane))); });
}

/// A lane that is not running reads what one that is does. At least one must be.
template <class P, class At>
EBB_INLINE P load_lanes(const void* from, const At& at, const typename P::Mask& mask) {
  if (__builtin_expect(!any_lane(!mask), 1)) return load_lanes<P>(from, at);
  long safe = 0;
  EBB_UNROLLED for (int lane = 0; lane < P::kLanes; ++lane) safe = mask[lane] ? offset_in(at, lane) : safe;
  return P::of(
      [&](int lane) { return read_as<typename P::Scalar>(displaced(from, mask[lane] ? offset_in(at, lane) : safe)); });
}

template <class P>
EBB_INLINE void store_lanes(void* to, const P& x) {
  using Stored =
      typename VectorOf<std::conditional_t<std::is_same_v<typename P::Scalar, bool>, signed char, typename P::Scalar>,
                        P::kPerPart>::Type;
  EBB_UNROLLED for (int k = 0; k < P::kParts; ++k) {
    Stored stored = __builtin_convertvector(x.part[k], Stored);
    if constexpr (std::is_same_v<typename P::Scalar, bool>) stored &= 1;
    std::memcpy(static_cast<char*>(to) + k * sizeof stored, &stored, sizeof stored);
  }
}

template <class P, class At>
EBB_INLINE void store_lanes(void* to, const P& x, const At& at) {
  EBB_UNROLLED for (int lane = 0; lane < P::kLanes; ++lane)
      write_as(static_cast<char*>(to) + offset_in(at, lane), x[lane]);
}

template <class P, class At>
EBB_INLINE void store_lanes(void* to, const P& x, const At& at, const typename P::Mask& mask) {
  if (!any_lane(!mask)) return store_lanes(to, x, at);
  EBB_UNROLLED for (int lane = 0; lane < P::kLanes; ++lane) if (mask[lane])
      write_as(static_cast<char*>(to) + offset_in(at, lane), x[lane]);
}

template <class P>
EBB_INLINE void add_lanes(void* to, const P& x) {
  store_lanes(to, load_lanes<P>(to) + x);
}

/// Lane by lane, so that two may add to one element.
template <class P, class At>
EBB_INLINE void add_lanes(void* to, const P& x, const At& at) {
  EBB_UNROLLED for (int lane = 0; lane < P::kLanes; ++lane) {
    char* element = static_cast<char*>(to) + offset_in(at, lane);
    write_as(element, read_as<typename P::Scalar>(element) + x[lane]);
  }
}

template <class P, class At>
EBB_INLINE void add_lanes(void* to, const P& x, const At& at, const typename P::Mask& mask) {
  if (!any_lane(!mask)) return add_lanes(to, x, at);
  EBB_UNROLLED for (int lane = 0; lane < P::kLanes; ++lane) {
    if (!mask[lane]) continue;
    char* element = static_cast<char*>(to) + offset_in(at, lane);
    write_as(element, read_as<typename P::Scalar>(element) + x[lane]);
  }
}

/// Adds to an array of records that have one field for each of the values.
template <class P, class... More>
EBB_INLINE void add_interleaved(void* to, const P& first, const More&... more) {
  constexpr int kFields = 1 + sizeof...(More);
  const P* const fields[] = {&first, &more...};
  EBB_UNROLLED for (int block = 0; block < kFields; ++block) {
    const auto element = [&](int lane) {
      return (*fields[(block * P::kLanes + lane) % kFields])[(block * P::kLanes + lane) / kFields];
    };
    add_lanes(static_cast<typename P::Scalar*>(to) + block * P::kLanes, P::of(element));
  }
}

/// An Access in each lane.
template <int Unit, int Parts>
struct LaneAccesses {
  using Unsigned = Pack<unsigned long, Unit, Parts>;

  EBB_INLINE bool leaves(std::uintptr_t begin, std::size_t size) const {
    const std::size_t span = footprint.span();
    const Unsigned from = first + Unsigned(static_cast<std::uintptr_t>(footprint.lowest()) - begin);
    return __builtin_expect(span > size ? any_lane(is_made) : any_lane(is_made && Unsigned(size - span) < from), 0) !=
           0;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int lane = 0; lane < Unsigned::kLanes; ++lane) Access{first[lane], is_made[lane], footprint}.for_each(visit);
  }

  Unsigned first;
  typename Unsigned::Mask is_made;
  Footprint footprint;
};

template <int Unit, int Parts, class... Shape>
EBB_INLINE LaneAccesses<Unit, Parts> accessed(const Pack<long, Unit, Parts>& root,
                                              const Pack<long, Unit, Parts>& offset,
                                              const Pack<bool, Unit, Parts>& is_made, Shape... shape) {
  using Unsigned = Pack<unsigned long, Unit, Parts>;
  return {Unsigned(root) + Unsigned(offset), is_made, detail::accessed(nullptr, 0, true, shape...).footprint};
}

/// A function that has no vector version.
template <class P, class Function, class... Arguments>
EBB_INLINE P each_lane(const Function& function, const Arguments&... arguments) {
  return P::of([&](int lane) { return function(arguments[lane]...); });
}

}  // namespace EBB_VECTOR_NAMESPACE
}  // namespace ebb::detail

#pragma GCC diagnostic pop
