// Runs the generator at the end of a translation unit, and compiles its text in the same parse.
#pragma once

#include "driver/front_end.h"
#include "options.h"

namespace ebb::driver {

class File;

/// Is given a file of a whole program at its end, and returns once generate() has been run on them all.
using Join = std::function<void(File&)>;

/// What becomes of the generated text, besides being compiled.
struct Listing {
  /// Is given each part in turn.
  std::function<void(const std::string&)> receive;
  /// The file that will hold all the parts, for messages and debug information to name.
  std::string path = {};
  /// If set, it is given each definition that the text may have been made from.
  std::function<void(const clang::FunctionDecl&)> depend_on = nullptr;
  /// Is given the text that a C source needs to have inserted, and its offset.
  std::function<void(unsigned, const std::string&)> insert = nullptr;
};

std::unique_ptr<clang::ASTConsumer> make_consumer(clang::CompilerInstance& compiler, Options options, Listing listing,
                                                  Join join = nullptr);

/// Lines that tell Ebb's headers of the flags for which Clang has no macro.
std::string define_flags(const clang::LangOptions& language);

}  // namespace ebb::driver
