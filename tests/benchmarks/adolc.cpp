// ADOL-C's gradient of one workload, which adolc.sed has ported to `adouble`. Compiled once for each.
//
// The tape is recorded once, in memory, and only its replay is timed: ADOL-C's fastest use, valid while no branch
// changes. Only the small scale is run, because at the large one a tape has hundreds of millions of operations.
#include <adolc/adolc.h>

#include <cstddef>
#include <iterator>

#include "adolc_workload.h"
#include "registry.h"

namespace {

using ebb::bench::Vector;

ebb::bench::Gradient record() {
  constexpr unsigned buffer_size = 1U << 22U;
  const auto& all = ebb::bench::workloads();
  const auto tape = static_cast<short>(std::distance(all.begin(), all.find(EBB_NAME_OF(WORKLOAD))));
  const auto problem = adolc::WORKLOAD::make(0);

  trace_on(tape, 0, buffer_size, buffer_size, buffer_size, buffer_size);
  {
    std::vector<adouble> x(problem.x.size());
    for (std::size_t i = 0; i < x.size(); ++i) x[i] <<= problem.x[i];
    adouble result = adolc::WORKLOAD::objective(x.data(), problem.data);
    double value = 0;
    result >>= value;
  }
  trace_off();

  return [tape](const Vector& x, Vector& dx) {
    const auto n = static_cast<int>(x.size());
    double value = 0;
    double seed = 1;
    zos_forward(tape, 1, n, 1, x.data(), &value);
    fos_reverse(tape, 1, n, &seed, dx.data());
    return value;
  };
}

[[maybe_unused]] const auto registered = ebb::bench::workloads()[EBB_NAME_OF(WORKLOAD)].make_adolc = record;

}  // namespace
