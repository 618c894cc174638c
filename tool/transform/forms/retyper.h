// The base of the passes that give linear values another type, throughout the functions of one derivative.
#pragma once

#include "ir/cloner.h"

namespace ebb::transform {

class Retyper : public ir::Cloner {
 public:
  using Cloner::Cloner;

  /// Copies a function's body, with these as its parameters.
  std::shared_ptr<const ir::Body> run(const ir::Function& function, llvm::ArrayRef<ir::Value*> parameters);

 protected:
  virtual ir::Type retyped(ir::Type type) const = 0;
  /// Copies an operation that has no blocks. Its operands are given, already of their new types.
  virtual ir::Values rebuild(const ir::Op& op, ir::Values operands);

  void visit(const ir::Op& op) override;
  /// Copies, with the constants among them given their new types.
  ir::Values converted(llvm::ArrayRef<ir::Value*> values);
  ir::Values block(const ir::Block& source, llvm::ArrayRef<ir::Value*> arguments = {});

 private:
  ir::Values with_new_types(ir::Values copies);
};

}  // namespace ebb::transform
