// One workload and Ebb's gradient of it. Compiled once for each, with -DWORKLOAD=gmm -DHEADER='"gmm.h"'.
#include <ebb/ebb.h>

#include <algorithm>
#include <memory>

#include "registry.h"

#include HEADER

namespace {

using ebb::bench::Vector;
using WORKLOAD::Data;

[[gnu::noinline]] double function(const Vector& x, const Data& data) { return WORKLOAD::objective(x.data(), data); }

[[gnu::noinline]] double gradient(const Vector& x, Vector& dx, const Data& data) {
#ifdef BY_VALUE
  auto [value, derivative] = ebb::value_and_gradient<function>(x, data);
  dx = std::move(derivative);
  return value;
#else
  std::fill(dx.begin(), dx.end(), 0.0);
  return ebb::reverse<WORKLOAD::objective>(ebb::active(x.data(), dx.data(), x.size()), data);
#endif
}

ebb::bench::Instance make(int scale) {
  const auto problem = std::make_shared<const WORKLOAD::Problem>(WORKLOAD::make(scale));
  return {problem->x, [problem](const Vector& x) { return function(x, problem->data); },
          [problem](const Vector& x, Vector& dx) { return gradient(x, dx, problem->data); }};
}

[[maybe_unused]] const auto registered = ebb::bench::workloads()[EBB_NAME_OF(WORKLOAD)].make = make;

}  // namespace
