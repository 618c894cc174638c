#include "driver/source_lines.h"

#include "llvm/Support/Path.h"

namespace ebb::driver {
namespace {

constexpr std::size_t kLongestQuotation = 90;

}  // namespace

std::string as_comment(llvm::StringRef text) {
  std::string safe;
  // A backslash, or the trigraph for one, would join the next line on; and compilers warn of some Unicode controls.
  for (const char c : text) safe += llvm::isPrint(c) && c != '\\' && !(c == '?' && safe.ends_with('?')) ? c : ' ';
  return llvm::StringRef(safe).rtrim().str();
}

std::string line_directive(std::size_t line, llvm::StringRef file) {
  std::string text = "#line " + std::to_string(line) + " \"";
  llvm::raw_string_ostream(text).write_escaped(file);
  return text + "\"\n";
}

std::string describe_line(const clang::SourceManager& sources, const Diagnostics& diagnostics,
                          clang::SourceLocation at) {
  at = sources.getExpansionLoc(at);
  if (diagnostics.is_foreign(at)) return {};
  const clang::PresumedLoc place = sources.getPresumedLoc(at);
  const auto [file, offset] = sources.getDecomposedLoc(at);
  const llvm::StringRef buffer = sources.getBufferData(file);
  const llvm::StringRef line =
      buffer.slice(buffer.take_front(offset).find_last_of("\r\n") + 1, buffer.find_first_of("\r\n", offset));
  const std::string quotation = as_comment(line);
  return as_comment(llvm::formatv("{0}:{1}: {2}", llvm::sys::path::filename(place.getFilename()), place.getLine(),
                                  llvm::StringRef(quotation).ltrim().take_front(kLongestQuotation))
                        .str());
}

}  // namespace ebb::driver
