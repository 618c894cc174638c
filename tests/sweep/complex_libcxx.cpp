// libc++ has its own <complex>. Only Clang builds this, and Debian's shared libc++ is older than its headers.
// flags: -stdlib=libc++
// libraries: -static-libstdc++ -lc++abi
#include "complex.cpp"  // NOLINT(bugprone-suspicious-include)
