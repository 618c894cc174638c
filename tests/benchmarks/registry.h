// How the translation unit of each workload hands its functions to the benchmark's main program.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ebb::bench {

using Vector = std::vector<double>;
using Function = std::function<double(const Vector& x)>;
/// Overwrites `dx` with the gradient at `x`, and returns the value.
using Gradient = std::function<double(const Vector& x, Vector& dx)>;

/// A workload at one scale.
struct Instance {
  Vector x;
  Function function;
  Gradient gradient;
};

struct Workload {
  Instance (*make)(int scale) = nullptr;
  /// ADOL-C's gradient at the small scale, where it was built.
  Gradient (*make_adolc)() = nullptr;
};

/// Not inline: g++ and Clang, whose objects are linked together here, would name its static variable differently.
std::map<std::string, Workload>& workloads();

}  // namespace ebb::bench

#define EBB_QUOTE(text) #text
#define EBB_NAME_OF(macro) EBB_QUOTE(macro)
