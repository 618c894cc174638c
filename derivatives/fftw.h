// FFTW, in single and double precision. The tool includes this at the end of a file that has included <fftw3.h>.
#pragma once

#include <ebb/derivatives/fftw/transform.h>

namespace ebb::fftw {

// ---- The rules. A transform is linear, so its derivatives are itself and its transpose. ----

template <class T>
void run_plan(const void* erased, T* in, T* out) {
  auto* plan = static_cast<typename Api<T>::Plan>(const_cast<void*>(erased));
  const auto complex = [](T* reals) { return reinterpret_cast<typename Api<T>::Complex*>(reals); };
  switch (Reader<T>(erased).family()) {
    case Family::Complex: return Api<T>::kExecuteComplex(plan, complex(in), complex(out));
    case Family::RealToComplex: return Api<T>::kExecuteRealToComplex(plan, in, complex(out));
    case Family::ComplexToReal: return Api<T>::kExecuteComplexToReal(plan, complex(in), out);
    case Family::Real: return Api<T>::kExecuteReal(plan, in, out);
  }
}

/// On the plan's own arrays, which may be an active argument by another name. So its rule always applies.
template <class T>
void run_as_planned(const void* plan, T* in, T* out) {
  run_plan(plan, in, out);
}

/// A Transform, which holds no value of the program's, and the offsets of the reals that its arrays span.
struct Handle {
  const void* transform;
  Index in_begin;
  Index in_end;
  Index out_begin;
  Index out_end;
};

template <class T>
Transform<T>& transform_at(const void* address) {
  return *static_cast<Transform<T>*>(const_cast<void*>(address));
}

template <class T>
Handle handle_of(const Problem& problem) {
  const Transform<T>& made = Transform<T>::of(problem);
  return {&made, made.in.begin(), made.in.end(), made.out.begin(), made.out.end()};
}

template <class T>
[[no_derivative]] Handle handle_of_plan(const void* plan) {
  return handle_of<T>(Reader<T>(plan).problem());
}

/// That of an inner derivative ends before the outer one has finished with it.
template <class T>
[[no_derivative]] Handle handle_like(const void* transform) {
  return handle_of<T>(transform_at<T>(transform).problem());
}

template <class T>
void run_transform(const void* transform, bool transposed, T* in, T* out) {
  transposed ? transform_at<T>(transform).apply_transposed(in, out) : transform_at<T>(transform).apply(in, out);
}

/// Declares the arrays, as one range if they overlap. A plan may destroy its input.
template <class T>
auto derivatives_of(Handle handle, bool transposed, T* in, T* out) {
  const auto declare = [](T* first, T* last) {
    return detail::declare<T>(first, last - first, /*is_read=*/true, /*is_written=*/true, /*in_place=*/true);
  };
  T* const in_first = in + handle.in_begin;
  T* const in_last = in + handle.in_end;
  T* const out_first = out + handle.out_begin;
  T* const out_last = out + handle.out_end;
  const bool overlap = in_first < out_last && out_first < in_last;
  T* const first = overlap && out_first < in_first ? out_first : in_first;
  const Shadow<T> din = declare(first, overlap && out_last > in_last ? out_last : in_last);
  const Shadow<T> dout = overlap ? din : declare(out_first, out_last);
  const auto closure = [=, in_at = in - first, out_at = out - (overlap ? first : out_first)](bool turns) {
    return [=] { run_transform(handle.transform, turns, din.data() + in_at, dout.data() + out_at); };
  };
  return with_derivatives(closure(transposed), closure(!transposed));
}

template <class T>
[[derivative_of(run_plan)]] auto run_plan_derivative(const void* plan, T* in, T* out) {
  const auto derivatives = derivatives_of(handle_of_plan<T>(plan), false, in, out);
  run_plan(plan, in, out);
  return derivatives;
}

/// Whether it is in an active argument that Ebb has taken to be only read.
[[no_derivative]] inline bool is_read_only(const void* array) {
  return detail::Declarations::sweep().is_read_only(array);
}

template <class T>
[[derivative_of(run_as_planned)]] auto run_as_planned_derivative(const void* plan, T* in, T* out) {
  if (is_read_only(out))
    refuse("where only its plan leads to the argument that it writes; use 'fftw_execute_dft' or its kin");
  const Handle handle = handle_of_plan<T>(plan);
  const auto derivatives = derivatives_of(handle, false, in, out);
  // A plan may destroy its input, and a Transform never does.
  is_read_only(in) ? run_transform(handle.transform, false, in, out) : run_plan(plan, in, out);
  return derivatives;
}

template <class T>
[[derivative_of(run_transform)]] auto run_transform_derivative(const void* transform, bool transposed, T* in, T* out) {
  const auto derivatives = derivatives_of(handle_like<T>(transform), transposed, in, out);
  run_transform(transform, transposed, in, out);
  return derivatives;
}

// ---- Executing ----

template <class Plan>
using RealOf = std::conditional_t<std::is_same_v<Plan, fftwf_plan>, float, double>;

template <class Plan, class T = RealOf<Plan>>
[[ebb::stands_for("fftw_execute", "fftwf_execute")]] void execute(Plan plan) {
  const Places places = places_of<T>(plan);
  run_as_planned(plan, array_at<T>(plan, places.in, places.in_shift), array_at<T>(plan, places.out, places.out_shift));
}

template <class Plan, class In, class Out, class T = RealOf<Plan>>
[[ebb::stands_for("fftw_execute_dft", "fftw_execute_dft_r2c", "fftw_execute_dft_c2r", "fftw_execute_r2r",
                  "fftwf_execute_dft", "fftwf_execute_dft_r2c", "fftwf_execute_dft_c2r", "fftwf_execute_r2r")]] void
execute_on(Plan plan, In* in, Out* out) {
  run_plan(plan, reinterpret_cast<T*>(in), reinterpret_cast<T*>(out));
}

// ---- Planning within a derivative ----

/// A plan keeps the addresses of its arrays. Storing them here says so to Ebb.
template <std::size_t Place>
inline const void* kept_by_plans = nullptr;

template <class Given>
inline constexpr bool kIsArray = std::is_pointer_v<Given> && !std::is_const_v<std::remove_pointer_t<Given>>;

/// An estimate reads and writes neither array.
template <class Given>
using Untouched = std::conditional_t<kIsArray<Given>, const void*, Given>;

template <auto Planner, class... Arguments>
[[no_derivative]] auto estimate(Untouched<Arguments>... given) {
  const auto restore = [](auto argument, auto* type) {
    using Own = std::remove_pointer_t<decltype(type)>;
    if constexpr (kIsArray<Own>)
      return static_cast<Own>(const_cast<void*>(argument));
    else if constexpr (std::is_same_v<Own, unsigned>)
      return (argument & ~(FFTW_PATIENT | FFTW_EXHAUSTIVE)) | ((argument & FFTW_WISDOM_ONLY) != 0 ? 0 : FFTW_ESTIMATE);
    else
      return argument;
  };
  return Planner(restore(given, static_cast<Arguments*>(nullptr))...);
}

template <auto Planner, std::size_t... Places, class... Arguments>
auto make_plan(std::index_sequence<Places...> /*places*/, Arguments... given) {
  const auto keep = []([[maybe_unused]] const void*& place, [[maybe_unused]] auto argument) {
    if constexpr (kIsArray<decltype(argument)>) place = argument;
  };
  (keep(kept_by_plans<Places>, given), ...);
  return estimate<Planner, Arguments...>(given...);
}

template <class T>
[[no_derivative]] void destroy(const void* plan) {
  Api<T>::kDestroy(static_cast<typename Api<T>::Plan>(const_cast<void*>(plan)));
}

template <class Plan>
[[ebb::stands_for("fftw_destroy_plan", "fftwf_destroy_plan")]] void destroy_plan(Plan plan) {
  destroy<RealOf<Plan>>(plan);
}

/// It would spoil the derivative's own plans.
[[ebb::stands_for("fftw_cleanup", "fftwf_cleanup")]] inline void keep_planner() {}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define EBB_PLANNER(name)                                                      \
  template <class... Arguments>                                                \
  [[ebb::stands_for(#name)]] auto name##_by_estimate(Arguments... given) {     \
    return make_plan<name>(std::index_sequence_for<Arguments...>(), given...); \
  }

#define EBB_PLANNERS_OF(prefix, name)   \
  EBB_PLANNER(prefix##plan_##name)      \
  EBB_PLANNER(prefix##plan_##name##_1d) \
  EBB_PLANNER(prefix##plan_##name##_2d) \
  EBB_PLANNER(prefix##plan_##name##_3d) \
  EBB_PLANNER(prefix##plan_many_##name) \
  EBB_PLANNER(prefix##plan_guru_##name) \
  EBB_PLANNER(prefix##plan_guru64_##name)

// ---- Memory ----

template <void* (*Allocate)(std::size_t)>
void* allocate_or_throw(std::size_t bytes) {
  void* block = Allocate(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

#define EBB_PRECISION(T, prefix)                                                                          \
  EBB_PLANNERS_OF(prefix, dft)                                                                            \
  EBB_PLANNERS_OF(prefix, dft_r2c)                                                                        \
  EBB_PLANNERS_OF(prefix, dft_c2r)                                                                        \
  EBB_PLANNERS_OF(prefix, r2r)                                                                            \
  [[ebb::stands_for(#prefix "malloc")]] inline void* prefix##allocate(std::size_t bytes) {                \
    return detail::allocate_with<allocate_or_throw<prefix##malloc>>(bytes);                               \
  }                                                                                                       \
  [[ebb::stands_for(#prefix "alloc_real")]] inline T* prefix##allocate_reals(std::size_t count) {         \
    return static_cast<T*>(prefix##allocate(count * sizeof(T)));                                          \
  }                                                                                                       \
  [[ebb::stands_for(#prefix "alloc_complex")]] inline auto* prefix##allocate_complex(std::size_t count) { \
    return static_cast<prefix##complex*>(prefix##allocate(count * sizeof(prefix##complex)));              \
  }                                                                                                       \
  [[ebb::stands_for(#prefix "free")]] inline void prefix##release(void* block) {                          \
    detail::free_with<prefix##free>(block);                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

EBB_PRECISION(double, fftw_)
EBB_PRECISION(float, fftwf_)

#undef EBB_PRECISION
#undef EBB_PLANNERS_OF
#undef EBB_PLANNER

}  // namespace ebb::fftw
