// Lets generated code name a class that is local to a function. `ebb generate` instantiates NameLocal beside the class,
// in its copy of the source, and the friend function carries the type out. This header comes before the user's first
// line, so it includes nothing.
#pragma once

namespace ebb::detail {
namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#ifdef __NVCC__
#pragma nv_diag_suppress 1301
#endif
#endif
template <int N>
struct LocalKey {
  friend constexpr auto named_local(LocalKey);
};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <int N, class T>
struct NameLocal {
  using type = T;
  friend constexpr auto named_local(LocalKey<N> /*key*/) { return NameLocal(); }
};

}  // namespace
}  // namespace ebb::detail
