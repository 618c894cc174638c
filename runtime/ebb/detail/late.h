// How the headers reach generated code.
#pragma once

#include <ebb/attributes.h>

namespace ebb::detail {

/// False as compiled. The tool makes it true where it differentiates the caller, which must give the same values.
inline bool is_differentiated() { return false; }

#if defined(EBB_PLUGIN) || defined(EBB_GENERATED)

/// Only declared, so that each use of it is a request. The generated text ends by defining it as a call to `answer`,
/// of which it has an overload for each key.
template <class Result, class Key, class... Arguments>
Result late(Key* key, Arguments&... arguments);

#elif defined(EBB_WHOLE_PROGRAM)

// The file is compiled again when the program is linked. Ebb finds it by the first of these symbols, and any other
// linker names the second in its error.
extern "C" {
[[gnu::used]] inline constexpr char ebb_is_included = 0;
extern void* const ebb_needs_the_link_of_a_whole_program;
}

template <class Result, class Key, class... Arguments>
Result late(Key* key, Arguments&... arguments) {
  return reinterpret_cast<Result (*)(Key*, Arguments&...)>(ebb_needs_the_link_of_a_whole_program)(key, arguments...);
}

#else

// Reported when code is generated, so that tools which only parse stay quiet. Clang misses a call that may throw.
[[noreturn, gnu::error("this file asks for a derivative: compile it with 'ebb++' or -fplugin=$(ebb --plugin-path), "
                       "or compile the output of 'ebb generate' in its place")]] void
built_without_ebb() noexcept;

template <class Result, class Key, class... Arguments>
Result late(Key* /*key*/, Arguments&... /*arguments*/) {
  built_without_ebb();
}

#endif

}  // namespace ebb::detail
