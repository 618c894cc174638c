#pragma once

#include <memory>

#include "clang/Tooling/CompilationDatabase.h"

namespace ebb::cli {

/// The commands of a build, which may be g++'s, as Clang can run them. `last` goes at the end of each.
std::unique_ptr<clang::tooling::CompilationDatabase> for_clang(
    std::unique_ptr<clang::tooling::CompilationDatabase> commands, std::vector<std::string> last);

}  // namespace ebb::cli
