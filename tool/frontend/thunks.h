// How generated code in one file reaches what only another can name, such as a static variable or a call on a private
// type. That file defines a thunk: a function with C linkage, whose body is the symbol's spelling.
#pragma once

#include "frontend/speller.h"
#include "ir/ir.h"

namespace ebb::frontend {

class Thunks {
 public:
  struct Shape {
    ir::Types parameters;
    ir::Types results;
    llvm::StringRef attribute = {};
  };

  /// Each gives text that has the meaning of the owner's `text` in any file.
  std::string call(const Speller& owner, llvm::StringRef text, const Shape& shape);
  /// Of a global, or of the function if there is one.
  std::string address(Speller& owner, llvm::StringRef text, const ir::Function* function, bool per_thread);

  /// What the file has not been given yet. For C++, it belongs in namespace ebb::detail.
  std::string take_declarations(const Speller& file);
  std::string take_definitions(const Speller& file) { return std::exchange(files_[&file].definitions, {}); }

  /// Of the names that the linker sees.
  std::string prefix = "ebb_thunk_";

 private:
  struct File {
    std::string definitions;
    unsigned count = 0;
    std::size_t declared = 0;
  };

  std::string declarations_;
  llvm::DenseMap<const Speller*, File> files_;
};

}  // namespace ebb::frontend
