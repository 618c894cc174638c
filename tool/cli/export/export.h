// ebb export: derivatives as plain functions, in files that build without Ebb.
#pragma once

#include "cli/commands.h"
#include "options.h"

namespace ebb::cli {

struct Export {
  std::string folder;
  /// The functions whose derivatives are exported. Where both lists are empty, the marked ones are.
  std::vector<std::string> functions;
  /// Functions of the source, which ask for derivatives themselves, for the header to declare.
  std::vector<std::string> declared;
  /// Compare with the files in the folder, and write nothing.
  bool check = false;
};

llvm::Error export_all(llvm::ArrayRef<Source> sources, const Export& request, const Installation& installation,
                       const Options& options);

}  // namespace ebb::cli
