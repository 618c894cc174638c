// Describes C++ functions and variables to the IR, as things that the host compiler can call and address.
#pragma once

#include "frontend/speller.h"
#include "ir/ir.h"

namespace ebb::frontend {

/// How C++ arguments map to IR values. The IR passes, in order: the address of a result that is not a scalar; the
/// object; then each parameter, by value if it is a scalar and otherwise by the address of the caller's temporary.
struct Signature {
  clang::QualType result;
  /// A method's object is the first, as a reference.
  llvm::SmallVector<clang::QualType, 4> parameters;

  static Signature of(const clang::FunctionDecl& function);
  bool returns_in_memory(const clang::ASTContext& context) const;
  ir::Types ir_parameters(const clang::ASTContext& context) const;
  ir::Types ir_results(const clang::ASTContext& context) const;
};

/// Writes a C++ call from its exactly typed arguments.
using CallWriter = std::function<Speller::Text(llvm::ArrayRef<std::string>)>;

/// A native function with the signature, whose call is written by `writer`. It may do all that its types allow.
ir::Native describe_call(const clang::ASTContext& context, Speller& speller, const Signature& signature,
                         CallWriter writer);

/// As describe_call(), for a function of the runtime that changes nothing and reads no floating value. It may be a
/// template of one type.
ir::Native describe_template_call(const clang::ASTContext& context, Speller& speller, const Signature& signature,
                                  const std::string& name, clang::QualType argument);

/// As describe_call(), with all that the declaration tells.
ir::Native describe_function(clang::ASTContext& context, Speller& speller, const clang::FunctionDecl& function,
                             const Signature& signature, bool dispatch = false);

/// Library code that formats or parses text, or only throws. It passes no derivative on, and its insides are large.
bool is_text_function(const clang::FunctionDecl& function);

/// False where that is not yet known.
bool is_noexcept(const clang::FunctionDecl& function);

/// A variable with static storage. One that has no name but a constant value is spelt as a copy. It `is_shared` if the
/// derivatives of other files may use it.
ir::Global describe_variable(const clang::ASTContext& context, Speller& speller, const clang::VarDecl& variable,
                             bool may_be_region, bool is_exposed, bool is_shared);

ir::Global describe_string(const clang::ASTContext& context, Speller& speller, const clang::StringLiteral& literal);
/// What a `std::source_location` points to.
ir::Global describe_source_location(const clang::ASTContext& context, Speller& speller,
                                    const clang::UnnamedGlobalConstantDecl& record);

/// Whether describe_variable() can copy the variable.
bool is_constant_table(const clang::ASTContext& context, const clang::VarDecl& variable);

}  // namespace ebb::frontend
