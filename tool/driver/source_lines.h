#pragma once

#include "driver/front_end.h"

namespace ebb::driver {

/// "file:line: text" for a comment in generated code, where the user's text cannot end the comment or continue it.
/// Empty for a position that is not in the user's code.
std::string describe_line(const clang::SourceManager& sources, const Diagnostics& diagnostics,
                          clang::SourceLocation at);

/// Says that the next line is that one of that file.
std::string line_directive(std::size_t line, llvm::StringRef file);

/// Text that is safe in a // comment.
std::string as_comment(llvm::StringRef text);

}  // namespace ebb::driver
