// A source and the headers of its project, as one text.
#pragma once

#include <set>

#include "cli/commands.h"

namespace ebb::cli {

/// What the exported files call their copy of the runtime.
inline constexpr llvm::StringLiteral kRuntimeHeader = "ebb_runtime.h";

struct Flattened {
  /// Has marks, which are #line directives that lead Clang's messages back to the files.
  std::string text;
  /// Where each header that the source itself includes begins and ends in the text.
  std::vector<std::pair<std::size_t, std::size_t>> headers;
  /// The paths of those of Ebb's own headers that it holds.
  std::set<std::string> own_headers;
};

/// Replaces each #include by its file, unless that is a system's or an installed library's other than Ebb, or is part
/// of `runtime`, which is then included as kRuntimeHeader.
Flattened flatten(const Source& source, const Installation& installation, const Flattened& runtime = {});

/// A mark that says that what follows is from that line.
std::string mark(std::size_t line, llvm::StringRef file);
std::string without_marks(llvm::StringRef text);

}  // namespace ebb::cli
