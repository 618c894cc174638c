// Where Ebb's files are. They are found from the running program, so the whole tree can be moved.
#pragma once

#include <string>

namespace ebb::cli {

struct Installation {
  explicit Installation(const char* argv0);

  std::string program;
  std::string include_path;
  std::string library_path;
  std::string plugin_path;
  /// The Clang that Ebb was built on, and the folder of that compiler's own headers. These two do not move.
  std::string clang;
  std::string clang_resource_path;
};

}  // namespace ebb::cli
