// How a driver gives bodies of its own to functions that the importer meets, such as the answers to nested requests.
#pragma once

#include "frontend/clang.h"
#include "ir/ir.h"

namespace ebb::frontend {

class Supplier {
 public:
  Supplier() = default;
  Supplier(const Supplier&) = delete;
  Supplier& operator=(const Supplier&) = delete;

  /// Whether the function is only declared, but gets a body or a refusal here.
  virtual bool supplies_body(const clang::FunctionDecl& declaration) const = 0;

  /// The function to lower in place of this one: for most, itself.
  virtual const clang::FunctionDecl& substitute(const clang::FunctionDecl& declaration) = 0;

  /// Notes a function that has just been declared. Gives true if its body is not to be lowered.
  virtual bool intercept(const clang::FunctionDecl& declaration, ir::Function& function) = 0;

  /// Makes the bodies that the function leads to. All that it calls must have been lowered.
  virtual void resolve(const ir::Function& root) = 0;

 protected:
  ~Supplier() = default;
};

}  // namespace ebb::frontend
