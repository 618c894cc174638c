// Copying into a result that may be streamed.
#pragma once

#include <cstdint>

#include "output.h"

namespace ebb::detail {

template <class T>
void copy_to(const T* source, std::int64_t count, Sink<T> target);

}  // namespace ebb::detail
