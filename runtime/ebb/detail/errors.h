// The exceptions by which Ebb says that a derivative cannot be taken.
#pragma once

#include <stdexcept>

namespace ebb {

/// A base of each of them, beside a standard exception. The plain function would not have met one, so the handlers in
/// a differentiated function let it pass.
class DerivativeError {
 public:
  virtual const char* what() const noexcept = 0;

 protected:
  ~DerivativeError() = default;
};

namespace detail {

template <class Standard>
class Failure : public Standard, public DerivativeError {
 public:
  using Standard::Standard;
  const char* what() const noexcept override { return Standard::what(); }
};

using DomainError = Failure<std::domain_error>;
using InvalidArgument = Failure<std::invalid_argument>;
using LengthError = Failure<std::length_error>;
using LogicError = Failure<std::logic_error>;
using RuntimeError = Failure<std::runtime_error>;

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_replay() {
  throw LogicError(
      "ebb: a loop gave other results when it was run again from a checkpoint. Something that Ebb cannot see has "
      "changed what the loop reads; give the function a copy of that, or raise the budget with ebb::set_tape_budget");
}

}  // namespace detail
}  // namespace ebb
