// What the derivatives of a whole program were made from. While none of that changes, a link uses the same objects
// again.
#pragma once

#include <map>

#include "cli/whole/objects.h"
#include "options.h"

namespace ebb::cli {

class Manifest {
 public:
  Manifest(const std::string& folder, const Options& options);

  /// Notes each file that has been read, as it is now. Their names may be relative to the folder.
  void add_files(const clang::SourceManager& sources, const std::string& directory);
  void add_file(const std::string& path);
  /// Notes a question to the objects, with its answer.
  void add_definer(llvm::StringRef symbol, const Object* definer);
  /// Notes that any object which is linked might have had a target for a call.
  void add_search() { has_searched_ = true; }

  /// Follows the replacements' being set.
  llvm::Error write(Objects& objects);
  /// Sets the replacements that were written, if all is as it was then. Otherwise the objects are to be read afresh.
  bool restore(Objects& objects);

 private:
  std::string text(Objects& objects) const;

  std::string path_;
  std::string options_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> definers_;
  bool has_searched_ = false;
};

}  // namespace ebb::cli
