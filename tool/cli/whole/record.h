// How an object was compiled, as the object itself keeps it.
#pragma once

#include "cli/arguments.h"
#include "llvm/Support/Error.h"

namespace ebb::cli {

/// Written by <ebb/detail/recorded_command.h>.
inline constexpr llvm::StringLiteral kRecordSection = ".ebb.command";

struct Record {
  std::string directory;
  Words command;       ///< The compiler and its flags, with no input or output.
  std::string source;  ///< Absolute.
  bool is_c = false;

  /// A word that changes with any of those.
  std::string identity() const;
  /// The flags that make the compiler keep this in the object. It adds the language itself.
  Words flags_to_keep(const std::string& include_path) const;
  /// From the contents of the section.
  static llvm::Expected<Record> read(llvm::StringRef section);
};

}  // namespace ebb::cli
