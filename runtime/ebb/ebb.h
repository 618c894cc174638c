// Ebb: automatic differentiation of C++. This is the header to include. It needs only the standard library.
#pragma once

#include <ebb/attributes.h>
#include <ebb/budget.h>
#include <ebb/by_value.h>
#include <ebb/callable.h>
#include <ebb/check_gradient.h>
#include <ebb/derivatives/scalar.h>
#include <ebb/detail/generated.h>
#include <ebb/detail/language/language.h>
#include <ebb/detail/rules/nested_rule.h>
#include <ebb/detail/rules/scalar_rule.h>
#include <ebb/differential.h>
#include <ebb/forward.h>
#include <ebb/hessian_product.h>
#include <ebb/implicit.h>
#include <ebb/in_place.h>
#include <ebb/jacobian.h>
#include <ebb/minimum.h>
#include <ebb/parameters.h>
#include <ebb/rule.h>
#include <ebb/shadow.h>
#include <ebb/version.h>

#ifdef EBB_CUDA
#include <ebb/device.h>
#endif

namespace ebb {

/// A copy of the value that counts as a constant. Of a pointer, all that is read through the copy does.
template <class T>
constexpr std::decay_t<const T> without_derivative([[no_derivative]] const T& value) {
  return value;
}

}  // namespace ebb
