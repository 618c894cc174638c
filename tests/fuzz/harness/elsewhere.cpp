#include "elsewhere.h"

#include <vector>

namespace fuzz {
namespace {

std::vector<int*> bound;

}  // namespace

int bind_counter(int* counter) noexcept {
  bound.push_back(counter);
  return static_cast<int>(bound.size()) - 1;
}

void unbind() noexcept { bound.pop_back(); }
void advance(int key) noexcept { *bound[key] = (5 * *bound[key] + 3) % 8; }
void call_back(void (*callback)()) noexcept { callback(); }

}  // namespace fuzz
