#pragma once

#include "bench.h"

namespace fuzz {

struct Fault {
  Program program;
  Verdict verdict;
};

/// Removes statements and simplifies expressions for as long as the program fails in the same way.
Fault shrink(Fault fault, Bench& bench, const Configuration& configuration);

}  // namespace fuzz
