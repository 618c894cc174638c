// What code that is generated with the option check-finite throws, and how it finds out.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/ieee.h>
#include <ebb/detail/sweep/sweep.h>
#include <ebb/parameters.h>

#include <cmath>
#include <string>

EBB_BEGIN_IEEE
namespace ebb {

/// Names the line whose derivative first gave a NaN or an infinity.
class NonFiniteDerivative : public detail::DomainError {
 public:
  using detail::DomainError::DomainError;
};

namespace detail {

[[noreturn, gnu::noinline, gnu::cold]] inline void throw_non_finite(bool is_nan, const char* place) {
  throw NonFiniteDerivative(std::string("ebb: a derivative becomes ") + (is_nan ? "NaN" : "infinite") +
                            (*place != '\0' ? " at " : " in a library's code") + place);
}

template <class T>
void require_finite(T derivative, const char* place) {
  if (!__builtin_isfinite(derivative)) throw_non_finite(__builtin_isnan(derivative), place);
}

/// The line whose steps are being pulled back, if they are to be checked.
inline thread_local const char* checked_place = nullptr;

inline void transpose_checked(void* record, const char* place) {
  struct Restore {
    ~Restore() { checked_place = outer; }
    const char* outer;
  } const restore{std::exchange(checked_place, place)};
  transpose_record(record);
}

/// For what a rule's pullback has given.
template <class T>
void check_if_asked(const T& derivative) {
  if (checked_place == nullptr) return;
  for_each_parameter(derivative, [](auto value) { require_finite(value, checked_place); });
}

}  // namespace detail
}  // namespace ebb
EBB_END_IEEE
