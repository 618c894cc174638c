#include "cli/own_files.h"

#include <map>

#include "clang/Lex/HeaderSearch.h"
#include "ebb/detail/header_check.h"
#include "frontend/libraries.h"
#include "llvm/Support/Path.h"

namespace ebb::cli {
namespace {

using namespace clang;

// By which the folders of the C and C++ libraries, of the compiler and of the CUDA toolkit are known.
constexpr std::array kSystemEntries{"stdio.h", "stdarg.h", "cstdio", "bits", "__config_site", "cuda_runtime.h"};

std::string escaped(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream(result).write_escaped(text);
  return result;
}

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
  const bool is_module_of_eigen =
      llvm::sys::path::parent_path(name).ends_with("Eigen") && !llvm::sys::path::has_extension(name);
  return !(sources_.isInSystemHeader(at) && llvm::any_of(system_folders_, holds_it)) &&
         llvm::none_of(ebb_folders_, holds_it) && !frontend::is_in_eigen(sources_, at) && !is_module_of_eigen;
}

std::string OwnFiles::check_contents() const {
  std::map<std::string, std::uint64_t> hashes;
  for (const auto& [file, content] : llvm::make_range(sources_.fileinfo_begin(), sources_.fileinfo_end())) {
    const FileID id = sources_.translateFile(file);
    if (id.isInvalid() || id == sources_.getMainFileID() || !contains(sources_.getLocForStartOfFile(id))) continue;
    llvm::SmallString<128> path = file.getName();
    sources_.getFileManager().makeAbsolutePath(path);
    const llvm::StringRef bytes = sources_.getBufferData(id);
    hashes[path.str().str()] = detail::hash_text(bytes.data(), bytes.size());
  }
  std::string text = hashes.empty() ? "" : "#include <ebb/detail/header_check.h>\n";
  for (const auto& [path, hash] : hashes) {
    // The sources may have been moved, and this file with them.
    const bool is_quotable = path.find_first_of("\"\n") == std::string::npos;
    text += llvm::formatv("#if {0}\nEBB_REQUIRE_UNCHANGED(ebb_header_{1:x-}, \"{2}\", {3:x}U)\n#endif\n",
                          is_quotable ? "__has_include(\"" + path + "\")" : "1",
                          detail::hash_text(path.data(), path.size()), escaped(escaped(path)), hash);
  }
  return text;
}

}  // namespace ebb::cli
