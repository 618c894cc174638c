#pragma once

#include <optional>
#include <string>

#include "clang/Tooling/CompilationDatabase.h"
#include "options.h"

namespace ebb::cli {

/// The file to compile in place of `source`: its own text, then its derivatives. `output_folder` is where it will be,
/// which matters to the quoted includes in it. Empty after errors, which are reported.
std::optional<std::string> generate(const clang::tooling::CompilationDatabase& commands, const std::string& source,
                                    const std::string& output_folder, const Options& options);

}  // namespace ebb::cli
