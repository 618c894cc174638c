// Picks, at run time, the build of a kernel that suits the processor.
#pragma once

#include <hwy/highway.h>
#include <hwy/targets.h>

#include <cstddef>
#include <initializer_list>

namespace ebb::detail {

/// `builds` is in the order of Highway's dispatch tables, whose first entry stands for "not chosen yet".
template <class Kernel>
Kernel choose_build(std::initializer_list<Kernel> builds) {
  hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  if (!chosen.IsInitialized()) chosen.Update(hwy::SupportedTargets());
  return builds.begin()[chosen.GetIndex()];
}

}  // namespace ebb::detail

/// A pointer to the best build of `kernel`. Unlike HWY_DYNAMIC_DISPATCH, this takes an instance of a template.
#define EBB_DISPATCH(kernel)                                           \
  ::ebb::detail::choose_build<decltype(&HWY_STATIC_DISPATCH(kernel))>( \
      {nullptr, HWY_CHOOSE_TARGET_LIST(kernel), HWY_CHOOSE_FALLBACK(kernel)})
