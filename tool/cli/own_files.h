// The files that a generated file answers for: the source and the user's headers, however they are included.
#pragma once

#include "frontend/clang.h"

namespace ebb::cli {

class OwnFiles {
 public:
  explicit OwnFiles(const clang::Preprocessor& preprocessor);

  /// False in Ebb's headers, in Eigen's, and in those that come with the compiler or the system.
  bool contains(clang::SourceLocation at) const;
  /// Goes after the source, and has the compiler name each header that is newer than the generated file.
  std::string check_dates() const;

 private:
  const clang::SourceManager& sources_;
  std::vector<std::string> ebb_folders_;
  std::vector<std::string> system_folders_;
};

}  // namespace ebb::cli
