// The source of one object of a whole program, read again. Its compiler runs on a thread of its own and waits at the
// end of the file, so that the ASTs of all such sources are alive together. Only one thread runs at any time.
#pragma once

#include <future>

#include "cli/generate.h"
#include "cli/installation.h"
#include "cli/whole/manifest.h"
#include "driver/file.h"
#include "llvm/Support/thread.h"

namespace ebb::cli {

class OpenSource {
 public:
  /// What is made of it goes in the folder, which is absolute.
  OpenSource(Record record, const std::string& folder, const Installation& installation, const Options& options);
  OpenSource(const OpenSource&) = delete;
  OpenSource& operator=(const OpenSource&) = delete;
  /// Abandons it, if it is still open.
  ~OpenSource();

  /// Parses it, and adds it to the linker.
  llvm::Expected<driver::File*> open(frontend::Linker& linker);
  /// What the source has for calls that are bound at run time, from a parse that is not kept. Empty if Clang fails.
  std::vector<frontend::Offer> offers(Manifest& manifest);

  /// Lets its compiler finish, once the generator has.
  llvm::Error close();
  /// Gives the object to link in place of the first, or nothing if that will do.
  llvm::Expected<std::string> compile();

 private:
  llvm::Expected<Source> source();
  llvm::Error run(const Source& source, const driver::Join& join);
  std::string path(llvm::StringRef extension) const { return stem_ + extension.str(); }

  Record record_;
  std::string stem_;
  const Installation& installation_;
  Options options_;
  std::optional<llvm::thread> thread_;
  std::promise<void> resume_;
  driver::File* file_ = nullptr;
  std::optional<std::string> failure_;
  bool has_generated_code_ = false;
  Generated generated_;
};

}  // namespace ebb::cli
