// Operators that are called within a function that is being differentiated.
//
// An operator is lowered like any other function, down to the few that the runtime cannot show: `late`, whose body
// becomes the nested derivative, and the members of Sweep. Where that derivative cannot be made, the operator as a
// whole becomes a refusal, and so is still simply called if it is not active.
#pragma once

#include "driver/request_site.h"
#include "driver/requests.h"
#include "frontend/structure.h"
#include "frontend/supplier.h"

namespace ebb::driver {

class Nesting final : public Supplier {
 public:
  Nesting(clang::Sema& sema, ir::Program& program, Requests& requests, RequestSites& sites, Structures& structures,
          transform::Pipeline& pipeline, Importer& importer)
      : sema_(sema),
        program_(program),
        requests_(requests),
        sites_(sites),
        structures_(structures),
        pipeline_(pipeline),
        importer_(importer) {}

  bool supplies_body(const clang::FunctionDecl& declaration) const override;
  const clang::FunctionDecl& substitute(const clang::FunctionDecl& declaration) override;
  bool intercept(const clang::FunctionDecl& declaration, ir::Function& function) override;
  /// Makes the nested derivatives.
  void resolve(const ir::Function& root) override;

 private:
  struct Placeholder {
    const clang::FunctionDecl* declaration;
    ir::Function* function;
    bool is_being_defined = false;
    bool is_defined = false;
  };

  bool intercept_member(const clang::CXXMethodDecl& method, ir::Function& function);
  void define(Placeholder& placeholder);
  const transform::Derivative& derivative_of(const Asked& asked);

  clang::Sema& sema_;
  ir::Program& program_;
  Requests& requests_;
  RequestSites& sites_;
  Structures& structures_;
  transform::Pipeline& pipeline_;
  Importer& importer_;
  llvm::DenseMap<const ir::Function*, const clang::FunctionDecl*> ruled_;  ///< Those that have a tracked rule.
  std::map<const ir::Function*, Placeholder> placeholders_;
  llvm::DenseMap<const ir::Function*, ir::Function*> unsettled_;  ///< Operators.
  std::map<const Asked*, transform::Derivative> derivatives_;
};

}  // namespace ebb::driver
