// A compiler's arguments, as Clang's driver reads them.
#pragma once

#include "clang/Driver/Types.h"
#include "frontend/clang.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Option/ArgList.h"

namespace ebb::cli {

namespace flags = clang::options;
using Words = std::vector<std::string>;

class Arguments {
 public:
  struct Input {
    std::size_t index;
    clang::driver::types::ID type;

    bool is_header() const { return clang::driver::types::onlyPrecompileType(type); }
  };

  /// The words, which leave out the compiler's name, must outlive this.
  explicit Arguments(llvm::ArrayRef<std::string> words);

  const llvm::opt::InputArgList* operator->() const { return &parsed_; }
  std::vector<Input> inputs() const;
  /// The words of the flags and inputs that pass the test.
  Words select(llvm::function_ref<bool(const llvm::opt::Arg&)> test) const;

 private:
  llvm::ArrayRef<std::string> words_;
  llvm::opt::InputArgList parsed_;
};

/// Whether the flag is one of these options, or in one of these groups.
bool is_any(const llvm::opt::Arg& flag, llvm::ArrayRef<llvm::opt::OptSpecifier> options);

/// Judged by its name.
bool is_header(llvm::StringRef path);

}  // namespace ebb::cli
