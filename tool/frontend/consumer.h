// Runs the generator at the end of a translation unit, and compiles its text in the same parse.
#pragma once

#include "frontend/clang.h"
#include "options.h"

namespace ebb::frontend {

/// `text`, if given, receives all that is generated.
std::unique_ptr<clang::ASTConsumer> make_consumer(clang::CompilerInstance& compiler, Options options,
                                                  std::string* text = nullptr);

}  // namespace ebb::frontend
