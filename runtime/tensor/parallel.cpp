#include "parallel.h"

#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>
#include <exception>

namespace ebb::detail {

int available_threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

// Each range ends with a fence, because the streaming stores that large outputs use are not otherwise ordered.
void run_on_threads(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body) {
  const int threads = static_cast<int>(std::min<std::int64_t>(available_threads(), count));
  if (threads == 1) {
    body(0, count);
    hwy::FlushStream();
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for num_threads(threads) schedule(static) default(none) shared(count, body, threads, failure)
  for (int part = 0; part < threads; ++part) {
    try {
      body(count * part / threads, count * (part + 1) / threads);
    } catch (...) {
#pragma omp critical(ebb_tensor_failure)
      failure = std::current_exception();
    }
    hwy::FlushStream();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ebb::detail
