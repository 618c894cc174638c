#include "cli/files.h"

#include <deque>

#include "clang/Basic/MakeSupport.h"
#include "cli/failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/ToolOutputFile.h"

namespace ebb::cli {

namespace fs = llvm::sys::fs;

llvm::Error write_all(const Files& files) {
  const std::string suffix = ".part" + std::to_string(llvm::sys::Process::getProcessId());
  std::deque<llvm::ToolOutputFile> parts;  // Each is removed at the end, or on a signal, unless it has been renamed.
  const auto unwritable = [](const std::string& path, const llvm::Twine& why) {
    return failure("cannot write '" + path + "': " + why);
  };
  for (const auto& [path, text] : files) {
    const llvm::StringRef folder = llvm::sys::path::parent_path(path);
    if (const std::error_code error = folder.empty() ? std::error_code() : fs::create_directories(folder))
      return failure("cannot create '" + folder + "': " + error.message());
    if (fs::exists(path) && !fs::is_regular_file(path)) return unwritable(path, "it is not a plain file");
    std::error_code error;
    llvm::raw_fd_ostream& out = parts.emplace_back(path + suffix, error, fs::OF_None).os();
    if (error) return unwritable(path, error.message());
    (out << text).flush();
    error = out.error();
    out.clear_error();
    if (error) return unwritable(path, error.message());
  }
  for (const auto& [path, text] : files)
    if (const std::error_code error = fs::rename(path + suffix, path)) return unwritable(path, error.message());
  return llvm::Error::success();
}

std::string as_make_words(llvm::ArrayRef<std::string> paths) {
  llvm::SmallString<1024> words;
  for (const std::string& path : paths) {
    words += ' ';
    clang::quoteMakeTarget(path, words);
  }
  return words.str().str();
}

std::string empty_rules(llvm::ArrayRef<std::string> paths) {
  std::string rules;
  for (const std::string& path : paths) rules += as_make_words(path).substr(1) + ":\n";
  return rules;
}

llvm::StringRef without_byte_order_mark(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

std::string with_unix_lines(llvm::StringRef text) { return llvm::join(llvm::split(text, "\r\n"), "\n"); }

}  // namespace ebb::cli
