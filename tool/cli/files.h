// The files that a command writes.
#pragma once

#include <map>
#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ebb::cli {

/// Text, by path.
using Files = std::map<std::string, std::string>;

/// Makes the folders, and writes every file under another name before it replaces any. So a reader never sees a part of
/// one, and a full disk or a folder that is closed changes none.
llvm::Error write_all(const Files& files);

/// The paths as words of a Makefile, each after a space.
std::string as_make_words(llvm::ArrayRef<std::string> paths);

/// A rule for each path, so that Make does not stop where one has been removed.
std::string empty_rules(llvm::ArrayRef<std::string> paths);

llvm::StringRef without_byte_order_mark(llvm::StringRef text);
std::string with_unix_lines(llvm::StringRef text);

}  // namespace ebb::cli
