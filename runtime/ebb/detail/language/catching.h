// Exceptions that a differentiated function catches. Its sweeps have no try blocks: a call that may throw is run by
// catching(), and the exception waits here while ordinary branches lead to its handler.
#pragma once

#include <ebb/detail/errors.h>

#include <exception>
#include <type_traits>
#include <utility>

namespace ebb::detail {

/// The C++ runtime's state for this thread, as the Itanium ABI has it.
struct ExceptionState {
  void* handled;       ///< The top of the stack that `throw;` and std::current_exception use.
  unsigned in_flight;  ///< What std::uncaught_exceptions gives.
};

// Under names of Ebb's own, as the libraries' headers declare these with types that differ, or not at all.
#ifdef __APPLE__
ExceptionState* exception_state() noexcept __asm__("___cxa_get_globals");
void leave_real_handler() __asm__("___cxa_end_catch");
#else
ExceptionState* exception_state() noexcept __asm__("__cxa_get_globals");
void leave_real_handler() __asm__("__cxa_end_catch");
#endif

struct Thrown {
  std::exception_ptr exception;
  Thrown* earlier;                ///< A destructor on the way to one handler may throw and catch another exception.
  const char* obstacle;           ///< If set, why the derivative cannot go on in a handler, and the cure.
  const void* pointer = nullptr;  ///< What a handler for a pointer type receives.
};

inline thread_local Thrown* unhandled = nullptr;
inline thread_local bool last_call_threw = false;
/// Set while an exception leaves a call that has done part of its work, as that part has no derivative.
inline thread_local const char* obstacle_to_handlers = nullptr;

/// For a handler of all exceptions. Ebb's own are passed on: the plain function would not have met them.
[[gnu::cold, gnu::noinline]] inline void hold_exception() {
  try {
    throw;
  } catch (const DerivativeError&) {
    throw;
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
  unhandled = new Thrown{std::current_exception(), unhandled, obstacle_to_handlers};
  ++exception_state()->in_flight;
  last_call_threw = true;
}

/// What the call gives, or a zero if it throws.
template <class Call>
auto catching(Call call) -> decltype(call()) {
  using Result = decltype(call());
  obstacle_to_handlers = nullptr;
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

/// For a sweep that another file exports. An exception takes the record of its steps with it.
template <class Call>
auto catching_other_file(Call call) -> decltype(call()) {
  return catching([&] {
    try {
      return call();
    } catch (...) {
      obstacle_to_handlers =
          "ebb: a handler would catch what a [[differentiable]] function of another file throws, but the derivative "
          "cannot go on from there; catch it in that file, or define the function in a header";
      throw;
    }
  });
}

/// For a call in a noexcept function.
template <class Call>
auto terminating(Call call) -> decltype(call()) {
  try {
    return call();
  } catch (const DerivativeError&) {
    throw;
  } catch (...) {
    std::terminate();
  }
}

/// Until end_catch(), the exception is the one that is being handled, for compiled code too.
[[gnu::cold, gnu::noinline]] inline char* begin_catch() {
  Thrown* thrown = std::exchange(unhandled, unhandled->earlier);
  ExceptionState* state = exception_state();
  --state->in_flight;
  void* handled = nullptr;
  try {
    std::rethrow_exception(thrown->exception);
  } catch (...) {
    handled = std::exchange(state->handled, nullptr);  // So the end of this handler finds nothing to end.
  }
  state->handled = handled;
  return reinterpret_cast<char*>(thrown);
}

inline void end_catch(void* thrown) {
  leave_real_handler();
  delete static_cast<Thrown*>(thrown);
}

inline void enter_handler(void* thrown) {
  if (const char* obstacle = static_cast<Thrown*>(thrown)->obstacle) throw LogicError(obstacle);
}

/// Where no handler matches.
[[noreturn]] inline void throw_again(void* thrown) {
  obstacle_to_handlers = static_cast<Thrown*>(thrown)->obstacle;
  throw;
}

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
