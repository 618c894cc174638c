// The ties that a derivative has met, for check_gradient.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace ebb::detail {

/// A line for each, in the order in which they were first met.
inline std::vector<const char*>& ties_met() {
  thread_local std::vector<const char*> lines;
  return lines;
}

inline void note_tie(const char* line) {
  std::vector<const char*>& lines = ties_met();
  if (std::find(lines.begin(), lines.end(), std::string_view(line)) == lines.end()) lines.push_back(line);
}

}  // namespace ebb::detail
