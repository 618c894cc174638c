// A derivative that is taken within a differentiated function becomes ordinary IR, for the outer one to go through.
//
// Its tangents and adjoints become plain values, its shadows and its tape plain memory, and its Sweep an object that it
// is handed. What is left for that object to do is to keep addresses and find them again: it never moves a value.
#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace ebb::transform {

struct Nested {
  /// As those given, with the address of the sweep as a first parameter.
  std::vector<ir::Function*> functions;
  bool looks_up = false;  ///< It needs the ranges of its arguments.
  /// Where it needs more of the runtime than that, if it does. The rest is then not to be used.
  std::optional<const ir::Site*> obstacle;
};

/// Expects all the functions of a derivative that was made as a nested one.
Nested as_program(ir::Program& program, llvm::ArrayRef<ir::Function*> functions, ir::Direction direction);

/// Makes an object that lasts as long as the inner sweep.
ir::Value* allocate_in_sweep(ir::Builder& builder, ir::Value* sweep, ir::Value* bytes);

}  // namespace ebb::transform
