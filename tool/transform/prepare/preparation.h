// What is done once to each function, for all the derivatives that use it.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "options.h"
#include "transform/prepare/constant_calls.h"

namespace ebb::transform {

class Preparation {
 public:
  Preparation(ir::Program& program, const Options& options) : program_(program), options_(options) {}

  /// The function with its small callees inlined, and cleaned up.
  const ir::Function& prepared(const ir::Function& function);
  /// Likewise for the wrapper of a scalar rule, whose closure dissolves.
  const ir::Function& prepared_rule(const ir::Function& wrapper);

  /// Takes variables out of memory, simplifies, removes dead code and counts loops, until nothing changes.
  void clean_up(ir::Function& function) const;
  /// Verifies the function, and prints it if the options say so.
  void after(llvm::StringRef pass, const ir::Function& function) const;

  ir::Program& program() const { return program_; }
  const Options& options() const { return options_; }

 private:
  /// And cleans up.
  void inline_small_calls(ir::Function& function);

  ir::Program& program_;
  const Options& options_;
  llvm::DenseMap<const ir::Function*, const ir::Function*> prepared_;
  llvm::DenseSet<const ir::Function*> preparing_;
  ConstantCalls constant_calls_{program_};
};

}  // namespace ebb::transform
