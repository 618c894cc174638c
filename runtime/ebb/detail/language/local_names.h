// Lets generated code name what is private, or local to a function. A class is instantiated where the name can be used,
// and its friend function carries the result out. For a private name that is an explicit instantiation, which ignores
// access. For a local class, `ebb generate` puts it beside the class, in its copy of the source, under a negative key;
// so this header comes before the user's first line, and includes nothing.
#pragma once

namespace ebb::detail {

template <class T>
struct Exposed {
  using type = T;
};

// Each file has its own keys.
namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#ifdef __NVCC__
#pragma nv_diag_suppress 1301
#endif
#endif
template <int N>
struct Key {
  friend constexpr auto exposed(Key);
};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <int N, auto Value>
struct ExposeValue {
  friend constexpr auto exposed(Key<N> /*key*/) { return Value; }
};

template <int N, class T>
struct ExposeType {
  friend constexpr auto exposed(Key<N> /*key*/) { return Exposed<T>(); }
};

}  // namespace

}  // namespace ebb::detail
