// A compiled library, in a system header, that keeps addresses and calls back. Its bodies are in elsewhere.cpp.
#pragma once
#pragma GCC system_header

#include <ebb/attributes.h>

namespace fuzz {

/// Keeps the address until the matching unbind(). Gives a key for it.
[[no_derivative]] int bind_counter(int* counter) noexcept;
[[no_derivative]] void unbind() noexcept;
/// Gives the counter another value in [0, 8).
[[no_derivative]] void advance(int key) noexcept;

[[no_derivative]] void call_back(void (*callback)()) noexcept;

struct Binding {
  explicit Binding(int& counter) : key(bind_counter(&counter)) {}
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() { unbind(); }

  int key;
};

}  // namespace fuzz
