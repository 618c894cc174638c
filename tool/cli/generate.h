// ebb generate: a file that holds a source and then its derivatives, to be compiled in its place.
#pragma once

#include "cli/commands.h"
#include "driver/consumer.h"

namespace ebb::cli {

struct Generated {
  std::string text;
  std::vector<std::string> dependencies;
};

/// `path` is where the text will be. It `may_go_stale` unless the build generates it again after each edit to a header.
llvm::Expected<Generated> generate(const Source& source, const std::string& path, const Options& options,
                                   bool may_go_stale = false, const driver::Join& join = nullptr);

/// In the folder, the name of the source with ".ebb.cpp" for its extension.
std::string generated_path(const std::string& folder, const std::string& source);

/// Writes the file for each source, and a Makefile of their dependencies unless its path is empty. Writes nothing
/// unless every source succeeds.
llvm::Error generate_all(llvm::ArrayRef<Source> sources, const std::string& folder, const std::string& depfile,
                         const Options& options);

}  // namespace ebb::cli
