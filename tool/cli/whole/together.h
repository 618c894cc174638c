// Runs the generator on a few sources as one whole program, with no objects to say which of them it needs.
#pragma once

#include "cli/translate.h"

namespace ebb::cli {

/// The first source includes Ebb. `name` sets the symbols that join the files apart from those of other such programs.
llvm::Expected<std::vector<Translation>> translate_together(llvm::ArrayRef<Source> sources, llvm::StringRef name,
                                                            const Options& options);

}  // namespace ebb::cli
