// How a generated file notices an edit to a header that its derivatives were made from. The language cannot read a
// file as data, so the assembler does, and the program compares its hash when it starts.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace ebb::detail {

/// FNV-1a, of the text with Unix line ends.
inline std::uint64_t hash_text(const char* text, std::size_t size) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (std::size_t i = 0; i < size; ++i)
    if (text[i] != '\r') hash = (hash ^ static_cast<unsigned char>(text[i])) * 0x100000001b3;
  return hash;
}

inline void require_unchanged(const char* path, const char* begin, const char* end, std::uint64_t hash) {
  if (hash_text(begin, reinterpret_cast<std::uintptr_t>(end) - reinterpret_cast<std::uintptr_t>(begin)) == hash) return;
  std::fprintf(stderr, "ebb: '%s' was edited after 'ebb generate' read it; regenerate, and build again\n", path);
  std::abort();
}

}  // namespace ebb::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared
#if defined(__ELF__) && !defined(__CUDA_ARCH__)
// Link-time optimisation may bring two files' checks of one header together, and must not take the labels, which are
// local to an object, out of this function.
#define EBB_REQUIRE_UNCHANGED(name, path, hash)                                                 \
  extern "C" [[gnu::visibility("hidden")]] const char name[];                                   \
  extern "C" [[gnu::visibility("hidden")]] const char name##_end[];                             \
  [[gnu::constructor, gnu::noinline]] static void name##_check() {                              \
    __asm__(".ifndef " #name "\n.pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n" #name \
            "_end:\n.popsection\n.endif");                                                      \
    const char* const volatile begin = name;                                                    \
    const char* const volatile end = name##_end;                                                \
    ::ebb::detail::require_unchanged(path, begin, end, hash);                                   \
  }
#else
#define EBB_REQUIRE_UNCHANGED(name, path, hash)
#endif
// NOLINTEND(bugprone-macro-parentheses)
