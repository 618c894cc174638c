// Operators that are called within a function that is being differentiated.
//
// An operator is lowered like any other function, down to the few that the runtime cannot show: `late`, whose body
// becomes the nested derivative, and the members of Sweep. Where that derivative cannot be made, the operator as a
// whole becomes a refusal, and so is still simply called if it is not active.
#pragma once

#include "frontend/request_site.h"
#include "frontend/requests.h"

namespace ebb::frontend {

class Structures;

class Nesting {
 public:
  Nesting(clang::Sema& sema, ir::Program& program, Requests& requests, RequestSites& sites, Structures& structures,
          transform::Pipeline& pipeline)
      : sema_(sema),
        program_(program),
        requests_(requests),
        sites_(sites),
        structures_(structures),
        pipeline_(pipeline) {}

  /// Whether the function is only declared, but gets a body or a refusal here.
  static bool supplies_body(const clang::FunctionDecl& declaration);

  /// The function to lower in place of this one: for most, itself.
  const clang::FunctionDecl& substitute(const clang::FunctionDecl& declaration);

  /// Notes a function that has just been declared. Gives true if its body is not to be lowered.
  bool intercept(const clang::FunctionDecl& declaration, ir::Function& function);

  /// Makes the nested derivatives that the function leads to. All that it calls must have been lowered.
  void resolve(const ir::Function& root);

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
  std::map<const ir::Function*, Placeholder> placeholders_;
  llvm::DenseMap<const ir::Function*, ir::Function*> unsettled_;  ///< Operators.
  std::map<const Asked*, transform::Derivative> derivatives_;
};

}  // namespace ebb::frontend
