// What a derivative throws where the path that the function took has lost a part of it.
#pragma once

#include <ebb/detail/errors.h>

#include <string>

namespace ebb {

/// A solver has stopped before its first step, or a cache has been hit by a key that is only equal.
class LostDerivative : public detail::DomainError {
 public:
  using detail::DomainError::DomainError;
};

namespace detail {

inline thread_local int lost_derivatives_allowed = 0;

[[gnu::noinline, gnu::cold]] inline void report_lost(const char* what, const char* place) {
  if (lost_derivatives_allowed > 0) return;
  throw LostDerivative(std::string("ebb: a derivative is lost, because ") + what +
                       (*place != '\0' ? " at " : " in a library's code") + place +
                       "\nWrap the result in 'ebb::implicit', or give the function a '[[derivative_of]]' rule. To take "
                       "the derivative of the path as it is, put 'ebb::without_derivative' on the test, or hold an "
                       "'ebb::AllowLostDerivatives'.");
}

inline void report_stalled(const char* place) { report_lost("a solver has stopped before its first step", place); }

}  // namespace detail

/// While one lives, the derivatives that its thread takes do not throw LostDerivative.
class AllowLostDerivatives {
 public:
  AllowLostDerivatives() { ++detail::lost_derivatives_allowed; }
  AllowLostDerivatives(const AllowLostDerivatives&) = delete;
  AllowLostDerivatives& operator=(const AllowLostDerivatives&) = delete;
  ~AllowLostDerivatives() { --detail::lost_derivatives_allowed; }
};

}  // namespace ebb
