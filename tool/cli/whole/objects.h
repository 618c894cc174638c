// The objects of a link, given one by one or in static libraries, and which of them defines each symbol.
#pragma once

#include <deque>

#include "cli/whole/record.h"
#include "llvm/Object/Archive.h"

namespace ebb::cli {

struct Object {
  std::optional<Record> record;  ///< Empty if it was not compiled for a whole program.
  bool includes_ebb = false;
  /// Whether the linker takes it. That of a library is taken only if something needs it.
  bool is_linked = false;
  std::vector<llvm::StringRef> needs;
  /// The path of an object to link in its place, if there is one.
  std::string replacement;
};

class Objects {
 public:
  /// Reads those that the command names. What is neither an object nor an archive is left to the linker.
  llvm::Error read(const Words& command);

  std::deque<Object>& all() { return objects_; }
  /// Null if none defines it. The object is linked from then on.
  Object* use(llvm::StringRef symbol);

  /// Makes the command link the replacements. A library that has any is copied to the folder.
  llvm::Error replace(Words& command, const std::string& folder) const;

 private:
  struct Input {
    std::string path;
    std::vector<std::pair<std::size_t, std::size_t>> words;  ///< The ranges of the command that name it.
    std::unique_ptr<llvm::MemoryBuffer> bytes = nullptr;
    std::unique_ptr<llvm::object::Archive> archive = nullptr;
    std::vector<Object*> objects = {};  ///< One for each member of an archive.
  };
  struct Definition {
    Object* object = nullptr;
    int rank = 0;
  };

  llvm::Error read(Input& input);
  llvm::Error read(Input& input, llvm::MemoryBufferRef bytes);
  void link(Object& object);
  static llvm::Error copy_with_replacements(const Input& input, const std::string& path);

  std::deque<Input> inputs_;
  std::deque<Object> objects_;
  llvm::StringMap<Definition> definitions_;
};

}  // namespace ebb::cli
