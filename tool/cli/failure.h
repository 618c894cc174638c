#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/WithColor.h"

namespace ebb::cli {

/// Ends the command with this message.
inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

inline void warn(const llvm::Twine& message) { llvm::WithColor::warning(llvm::errs(), "ebb") << message << "\n"; }

/// Ends the command after a compiler has said why.
inline llvm::Error reported() { return failure(""); }

}  // namespace ebb::cli
