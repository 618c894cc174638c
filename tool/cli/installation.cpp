#include "cli/installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ebb::cli {

Installation::Installation(const char* argv0) : clang(EBB_CLANG), clang_resource_path(EBB_CLANG_RESOURCE_DIR) {
  static int anchor = 0;
  program = llvm::sys::fs::getMainExecutable(argv0, &anchor);
  const std::string prefix = llvm::sys::path::parent_path(llvm::sys::path::parent_path(program)).str();
  include_path = prefix + "/include";
  library_path = prefix + "/lib";
  plugin_path = library_path + "/ebb-plugin.so";
}

}  // namespace ebb::cli
