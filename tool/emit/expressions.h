// Writes IR values as C++ expressions. A value with no name and one use is written where it is used.
#pragma once

#include "ir/ir.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::emit {

class Expressions {
 public:
  /// Gives the C++ for a call, or for an Address, with $0, $1, ... for the operands.
  using Pattern = std::function<std::string(const ir::Op&)>;

  Expressions(const ir::Block& body, Pattern pattern);

  /// Whether the value has no variable of its own.
  bool is_inline(const ir::Value* value) const { return inline_.contains(value); }
  bool is_used(const ir::Value* value) const { return uses_.contains(value); }
  void set_variable(const ir::Value* value, std::string name) { variables_[value] = std::move(name); }
  const std::string& variable(const ir::Value* value) const { return variables_.find(value)->second; }
  /// Whether writing `value` mentions the variable of `other`.
  bool mentions(const ir::Value* value, const ir::Value* other) const;
  using Variables = llvm::SetVector<const ir::Value*>;
  /// Adds the values whose variables are mentioned where these are written.
  void find_variables(llvm::ArrayRef<ir::Value*> values, Variables& found) const;
  /// Likewise for all that an operation and its blocks take from outside it.
  void find_variables(const ir::Op& op, Variables& found) const;

  /// The C++ type of the value's variable. A pointer has the type that is accessed through it, where there is just one.
  std::string type(const ir::Value* value) const;
  ir::Type pointee(const ir::Value* pointer) const;

  std::string use(const ir::Value* value) const { return text(value).code; }
  /// Converted, if it is a pointer, to the type of `model`'s variable, or to char* without one.
  std::string use_as(const ir::Value* value, const ir::Value* model) const;
  std::string negation(const ir::Value* condition) const;
  /// As the right operand of a comparison with a variable.
  std::string bound(const ir::Value* value) const;
  /// What the operation computes, whether or not its result has a variable.
  std::string definition(const ir::Op& op) const;
  /// A Store or an Accumulate.
  std::string assignment(const ir::Op& op) const;
  /// Fills in a pattern.
  std::string substitute(llvm::StringRef pattern, llvm::ArrayRef<ir::Value*> operands) const;

 private:
  enum Precedence : std::uint8_t {
    kConditional,
    kLogical,
    kBitwise,
    kComparison,
    kShift,
    kSum,
    kProduct,
    kUnary,
    kPrimary
  };

  struct Text {
    std::string code;
    Precedence precedence;
  };

  struct Uses {
    unsigned count = 0;
    const ir::Block* block = nullptr;  ///< Null if the value must have a variable.
    std::size_t position = 0;          ///< Of the statement that it would be written in.
    unsigned nesting = 0;
  };

  void plan(const ir::Block& block);
  void note_uses(llvm::ArrayRef<ir::Value*> values, const Uses& uses);
  void note_access(const ir::Op& op);

  Text text(const ir::Value* value) const;
  std::string operand(const ir::Value* value, Precedence least, bool plain_literal = false) const;
  Text compute(const ir::Op& op) const;
  Text infix(const ir::Op& op, const char* symbol, Precedence precedence) const;
  Text conversion(const ir::Op& op) const;
  Text offset(const ir::Op& op) const;
  Text load(const ir::Op& op) const;
  std::string object(const ir::Op& access) const;
  std::string subscript(const ir::Op& offset, std::int64_t element, Precedence least) const;
  std::string pointer_to(const ir::Value* pointer, ir::Type element) const;

  Pattern pattern_;
  llvm::DenseMap<const ir::Value*, Uses> uses_;
  llvm::DenseSet<const ir::Value*> inline_;
  llvm::DenseMap<const ir::Value*, ir::Type> pointees_;
  llvm::DenseMap<const ir::Value*, std::string> variables_;
};

/// A constant as a C++ expression of exactly its type.
std::string literal(const ir::Value& constant);

}  // namespace ebb::emit
