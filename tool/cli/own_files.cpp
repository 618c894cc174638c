#include "cli/own_files.h"

#include <set>

#include "clang/Lex/HeaderSearch.h"
#include "frontend/libraries.h"

namespace ebb::cli {
namespace {

using namespace clang;

// By which the folders of the C and C++ libraries, of the compiler and of the CUDA toolkit are known.
constexpr std::array kSystemEntries{"stdio.h", "stdarg.h", "cstdio", "bits", "__config_site", "cuda_runtime.h"};

constexpr const char* kEdited = "was edited after 'ebb generate' read it, so these derivatives are stale; regenerate";

}  // namespace

OwnFiles::OwnFiles(const Preprocessor& preprocessor) : sources_(preprocessor.getSourceManager()) {
  for (const DirectoryLookup& lookup : preprocessor.getHeaderSearchInfo().search_dir_range()) {
    const std::string folder = lookup.getName().rtrim('/').str() + "/";
    const auto holds = [&](const char* entry) {
      return sources_.getFileManager().getVirtualFileSystem().exists(folder + entry);
    };
    if (holds("ebb/version.h")) ebb_folders_.push_back(folder + "ebb/");
    if (lookup.isSystemHeaderDirectory() && llvm::any_of(kSystemEntries, holds)) system_folders_.push_back(folder);
  }
}

bool OwnFiles::contains(SourceLocation at) const {
  at = sources_.getExpansionLoc(at);
  if (at.isInvalid() || !sources_.getFileEntryRefForID(sources_.getFileID(at))) return false;
  const llvm::StringRef name = sources_.getPresumedLoc(at).getFilename();
  const auto holds_it = [&](const std::string& folder) { return name.starts_with(folder); };
  return !(sources_.isInSystemHeader(at) && llvm::any_of(system_folders_, holds_it)) &&
         llvm::none_of(ebb_folders_, holds_it) && !frontend::is_in_named_library(sources_, at);
}

std::string OwnFiles::check_dates() const {
  std::set<std::string> paths;
  // Looking one up may load more of them from a precompiled header.
  const auto files =
      llvm::to_vector(llvm::make_first_range(llvm::make_range(sources_.fileinfo_begin(), sources_.fileinfo_end())));
  for (const clang::FileEntryRef file : files) {
    const FileID id = sources_.translateFile(file);
    if (id.isInvalid() || id == sources_.getMainFileID() || !contains(sources_.getLocForStartOfFile(id))) continue;
    llvm::SmallString<128> path = file.getName();
    sources_.getFileManager().makeAbsolutePath(path);
    // The name of a header has no escapes.
    if (path.find_first_of("\"\r\n") == llvm::StringRef::npos) paths.insert(path.str().str());
  }
  std::string text;
  // The sources may have been moved, and this file with them.
  for (const std::string& path : paths)
    text +=
        llvm::formatv("#if __has_include(\"{0}\")\n#pragma GCC dependency \"{0}\" \"{1}\"\n#endif\n", path, kEdited);
  return text;
}

}  // namespace ebb::cli
