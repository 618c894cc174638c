// The base of the passes that copy a loop twice: a fast version behind a test, and a fallback.
#pragma once

#include "ir/cloner.h"

namespace ebb::transform {

class Versioner : public ir::Cloner {
 public:
  using Cloner::Cloner;

 protected:
  /// In place of visit(). It is not called for what is in a fallback, so that versions do not multiply.
  virtual void visit_preferred(const ir::Op& op) = 0;

  /// Builds `preferred` where the condition holds, and elsewhere a copy of the operation.
  void version(const ir::Op& op, ir::Value* condition, ir::Builder::Arm preferred);

 private:
  void visit(const ir::Op& op) final;
  const ir::Site* site_of(const ir::Op& op) final;

  bool in_fallback_ = false;
  llvm::DenseMap<const ir::Site*, const ir::Site*> fallback_sites_;
};

}  // namespace ebb::transform
