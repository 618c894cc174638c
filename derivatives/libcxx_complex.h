// libc++ writes the functions of <complex> itself, with short cuts on the axes. These are C's, which libstdc++ calls.
// The tool includes this at the end of a file that uses libc++'s <complex>.
#pragma once

#include <ebb/detail/language/complex.h>
#include <ebb/rule.h>

#include <complex>

namespace ebb::libcxx {

#define EBB_COMPLEX(name)                                                             \
  template <class T, IfFloating<T> = true>                                            \
  [[ebb::stands_for("std::" #name)]] std::complex<T> name(const std::complex<T>& z) { \
    const auto value = detail::ComplexMath<T>::name({z.real(), z.imag()});            \
    return {value.re, value.im};                                                      \
  }

EBB_COMPLEX(exp)
EBB_COMPLEX(log)
EBB_COMPLEX(sqrt)
EBB_COMPLEX(sin)
EBB_COMPLEX(cos)
EBB_COMPLEX(tan)
EBB_COMPLEX(sinh)
EBB_COMPLEX(cosh)
EBB_COMPLEX(tanh)
EBB_COMPLEX(asin)
EBB_COMPLEX(acos)
EBB_COMPLEX(atan)
EBB_COMPLEX(asinh)
EBB_COMPLEX(acosh)
EBB_COMPLEX(atanh)

#undef EBB_COMPLEX

// The other overloads call this one.
template <class T, IfFloating<T> = true>
[[ebb::stands_for("std::pow")]] std::complex<T> pow(const std::complex<T>& z, const std::complex<T>& w) {
  const auto value = detail::ComplexMath<T>::pow({z.real(), z.imag()}, {w.real(), w.imag()});
  return {value.re, value.im};
}

}  // namespace ebb::libcxx
