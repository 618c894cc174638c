#pragma once

#include "ir/ir.h"

namespace ebb::transform {

/// Makes the bodies of [[no_derivative]] functions compute constants. Their stores then end the derivatives of what
/// they overwrite, as any store does.
class ConstantCalls {
 public:
  explicit ConstantCalls(ir::Program& program) : program_(program) {}

  /// Detaches all that the function is given or names, and has it call only constant versions of others.
  void detach(ir::Function& function);
  /// A copy of the function that is constant: by its flag, if it has a body, and otherwise as if it were marked.
  const ir::Function& version_of(const ir::Function& function);

 private:
  ir::Program& program_;
  llvm::DenseMap<const ir::Function*, const ir::Function*> versions_;
};

}  // namespace ebb::transform
