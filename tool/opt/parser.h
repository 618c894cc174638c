// Reads the text that ir/printer.h writes. docs/ir.md describes it.
#pragma once

#include "llvm/Support/Error.h"
#include "transform/request.h"

namespace ebb::opt {

struct Parsed {
  /// Those that have bodies, in order.
  std::vector<const ir::Function*> functions;
  /// What the `request` line asks for. Without one, it is a joint gradient of the first function, whose pointers are
  /// plain.
  transform::Request request;
};

/// An error starts with its line and column.
llvm::Expected<Parsed> parse(ir::Program& program, llvm::StringRef text);

}  // namespace ebb::opt
