// The registry of custom derivatives: which [[derivative_of]] rule applies to a function, and whether it fits.
#pragma once

#include "frontend/attributes.h"
#include "frontend/diagnostics.h"

namespace ebb::frontend {

struct Rule {
  enum class Parameter : std::uint8_t {
    Differentiable,  ///< A floating scalar, by value or by const reference.
    Passive,         ///< Holds no floating value, or is marked [[no_derivative]].
    Refused,         ///< Marked [[no_derivative]] in the rule alone: it has a derivative that the rule does not give.
    Structured,      ///< An object that owns floating values, which the function only reads.
    InMemory,        ///< Leads to floating values that it does not own, or that may be written.
  };

  const clang::FunctionDecl* function = nullptr;
  llvm::SmallVector<Parameter, 4> parameters;  ///< A method's object is the first.
  bool has_pullback = false;
  bool has_differential = false;
  /// Where this has only a pullback, the function may have a second rule, with only a differential.
  std::unique_ptr<Rule> twin;

  /// Of a scalar rule: the members of ebb::detail::ScalarRule that take its result apart.
  const clang::FunctionDecl* value = nullptr;
  const clang::FunctionDecl* pull = nullptr;
  const clang::FunctionDecl* push = nullptr;

  /// From floating scalars to one floating scalar. Such a rule is inlined, closure and all.
  bool is_scalar() const { return value != nullptr; }
  const Rule& in_forward_mode() const { return twin ? *twin : *this; }
};

class Rules {
 public:
  Rules(clang::Sema& sema, Diagnostics& diagnostics, llvm::ArrayRef<MarkedFunction> marked);

  /// Reports each rule that is not a template and that fits no function, or whose function has another rule.
  void check();
  /// Null where the function has no rule, or a faulty one, which is reported.
  const Rule* find(const clang::FunctionDecl& function);
  /// The functions that rules name, with the instances of those that are templates.
  std::vector<const clang::FunctionDecl*> targets() const;

 private:
  struct Entry {
    clang::FunctionDecl* rule;
    clang::SourceLocation location;
  };

  std::unique_ptr<Rule> match(const clang::FunctionDecl& function);
  std::unique_ptr<Rule> describe(const clang::FunctionDecl& function, clang::FunctionDecl& rule);
  bool check_captures(const clang::FunctionDecl& declaration, const Rule& rule);
  /// The instance of a class template of the runtime that checks a rule's closures.
  const clang::CXXRecordDecl* check_closures(llvm::StringRef checker, const clang::FunctionDecl& rule,
                                             clang::QualType cotangent, llvm::ArrayRef<clang::QualType> inputs);

  clang::Sema& sema_;
  Diagnostics& diagnostics_;
  std::vector<MarkedFunction> marked_;
  llvm::DenseMap<const clang::Decl*, llvm::SmallVector<Entry, 1>> by_target_;
  llvm::DenseMap<const clang::FunctionDecl*, std::unique_ptr<Rule>> found_;
};

/// Makes sure that a template's instance has its body.
void instantiate(clang::Sema& sema, const clang::FunctionDecl& function);

}  // namespace ebb::frontend
