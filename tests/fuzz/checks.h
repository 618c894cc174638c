// What may be checked of a program: which operator it goes through, and what kind of program suits that.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fuzz {

struct Check {
  std::string name;
  unsigned weight;
  std::string rule;  ///< Where the grammar starts.
  /// Each is a build to enrol, as C++ in the program's namespace.
  std::string subject;
  std::string oracle;
  bool allows_float = true;  ///< The bounds on higher derivatives are too wide for single precision.
};

const std::vector<Check>& checks();

}  // namespace fuzz
