// Sets the tape budget for one scope.
#pragma once

#include <ebb/budget.h>

class Budget {
 public:
  explicit Budget(std::size_t bytes) { ebb::set_tape_budget(bytes); }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() { ebb::set_tape_budget(before_); }

 private:
  std::size_t before_ = ebb::tape_budget();
};
