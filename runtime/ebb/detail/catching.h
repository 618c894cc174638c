// Exceptions that a differentiated function catches. Its sweeps have no try blocks: a call that may throw is run by
// catching(), and the exception waits here while ordinary branches lead to its handler.
#pragma once

#include <ebb/detail/errors.h>

#include <exception>
#include <type_traits>
#include <utility>

namespace ebb::detail {

struct Thrown {
  std::exception_ptr exception;
  Thrown* earlier;                ///< A destructor on the way to one handler may throw and catch another exception.
  const void* pointer = nullptr;  ///< What a handler for a pointer type receives.
};

inline thread_local Thrown* unhandled = nullptr;
inline thread_local bool last_call_threw = false;

/// For a handler of all exceptions. Ebb's own are passed on: the plain function would not have met them.
[[gnu::cold, gnu::noinline]] inline void hold_exception() {
  try {
    throw;
  } catch (const DerivativeError&) {
    throw;
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
  unhandled = new Thrown{std::current_exception(), unhandled};
  last_call_threw = true;
}

/// What the call gives, or a zero if it throws.
template <class Call>
auto catching(Call call) -> decltype(call()) {
  using Result = decltype(call());
  try {
    if constexpr (std::is_void_v<Result>) {
      call();
      last_call_threw = false;
    } else {
      const Result result = call();
      last_call_threw = false;
      return result;
    }
  } catch (...) {
    hold_exception();
    return Result();
  }
}

inline char* begin_catch() { return reinterpret_cast<char*>(std::exchange(unhandled, unhandled->earlier)); }
inline void end_catch(void* thrown) { delete static_cast<Thrown*>(thrown); }
[[noreturn]] inline void throw_again(void* thrown) { std::rethrow_exception(static_cast<Thrown*>(thrown)->exception); }

/// The object that a handler for T receives, or null if the handler does not match.
template <class T>
const void* caught_as(void* handle) {
  // Clang cannot catch a pointer by reference.
  using Received = std::conditional_t<std::is_pointer_v<T>, T, const T&>;
  auto* thrown = static_cast<Thrown*>(handle);
  try {
    std::rethrow_exception(thrown->exception);
  } catch (Received object) {  // NOLINT(misc-throw-by-value-catch-by-reference): only a pointer
    if constexpr (std::is_pointer_v<T>)
      return static_cast<const void*>(&(thrown->pointer = reinterpret_cast<const void*>(object)));
    else
      return __builtin_addressof(object);
  } catch (...) {
    return nullptr;
  }
}

}  // namespace ebb::detail
