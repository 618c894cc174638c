// Lets g++ pass over the marks in their scoped spelling. It forgets this pragma when it precompiles a header, so this
// file may be included more than once.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored_attributes "ebb::"
#endif
