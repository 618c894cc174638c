// Turns one C++ function into IR. Every variable starts in memory; later passes promote them.
// A construct that is not known here makes the function a refusal, which is an error only if the function is active.
#pragma once

#include "frontend/importer.h"
#include "frontend/lower/flow.h"
#include "frontend/lower/labels.h"

namespace ebb::frontend {

/// Gives `function` its body, or its refusal.
void lower_function(Importer& importer, const clang::FunctionDecl& definition, ir::Function& function);

/// Gives `wrapper` a body that runs a scalar rule and attaches its pullback to its value.
void lower_rule(Importer& importer, const Rule& rule, const Signature& signature, ir::Function& wrapper);

class Lowering {
 public:
  Lowering(Importer& importer, ir::Function& function, const clang::FunctionDecl& definition);

  void function_body();
  void rule_body(const Rule& rule, const Signature& signature);

 private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;
  using Value = ir::Value;

  /// An object that can be read or written.
  struct Place {
    Value* address = nullptr;
    QualType type;
    const clang::FieldDecl* bit_field = nullptr;  ///< If set, the address is that of the record.
    bool punned = false;                          ///< The memory may have been written as another type.
  };

  /// While it lives, what is built is attributed to a position in the source.
  class Position {
   public:
    Position(Lowering& lowering, clang::SourceLocation at);

   private:
    llvm::SaveAndRestore<const ir::Site*> saved_;
  };

  // ---- function.cpp ----
  void finish(llvm::ArrayRef<Value*> results);
  void bind_parameters();
  void bind_captures(const clang::CXXMethodDecl& call_operator);
  void initialise_members(const clang::CXXConstructorDecl& constructor);
  void destroy_members_at_exit(const clang::CXXRecordDecl& record);
  /// Makes the function a refusal. Gives a placeholder for the value of that type.
  Value* refuse(const llvm::Twine& reason, QualType type = {});
  Value* refuse(const clang::Stmt& construct);

  // ---- statements.cpp ----
  void statement(const clang::Stmt* statement);
  void entered_statement(const clang::Stmt& statement);
  void scoped_statement(const clang::Stmt* statement);
  void sequence(llvm::ArrayRef<clang::Stmt*> statements, bool repeats_first = true);
  void if_statement(const clang::IfStmt& statement);
  void switch_statement(const clang::SwitchStmt& statement);
  void return_statement(const clang::ReturnStmt& statement);
  struct LoopParts;
  void loop(const LoopParts& parts);
  Value* iteration(const LoopParts& parts, Flow::Target next);
  Value* condition(const Expr* test);
  void full_expression(const Expr* expression);

  // ---- exceptions.cpp ----
  void try_statement(const clang::CXXTryStmt& statement);

  // ---- variables.cpp ----
  void declare(const clang::VarDecl& variable);
  void declare_variable_length(const clang::VarDecl& variable, const clang::VariableArrayType& array);
  Value* storage_of(const clang::VarDecl& variable);
  Place variable(const clang::DeclRefExpr& reference);
  Place global(const clang::VarDecl& variable, QualType type);
  Place member(const clang::MemberExpr& expression);
  Place field(Value* object, const clang::FieldDecl& field);
  Value* read(const Place& place);
  void write(const Place& place, Value* value);
  ir::Attributes access(const Place& place) const;
  Place bit_field_unit(const Place& place, unsigned& shift);

  // ---- expressions.cpp ----
  /// Of a prvalue of scalar type. Null for void.
  Value* scalar(const Expr* expression);
  Value* scalar_operation(const Expr& expression);
  /// Of a glvalue.
  Place place(const Expr* expression);
  Value* address(const Expr* expression) { return place(expression).address; }
  void discard(const Expr* expression);
  Value* constant(const Expr& expression);
  Value* constant(const clang::APValue& value, QualType type);
  /// The expression that this one merely wraps, or itself.
  static const Expr* unwrap(const Expr* expression);
  /// Lowers one arm or the other. `arm` gives null where there is no value.
  Value* conditional(const clang::AbstractConditionalOperator& expression, std::optional<ir::Type> type,
                     llvm::function_ref<Value*(const Expr*)> arm);
  void bind_opaque(const clang::OpaqueValueExpr& opaque);
  Value* statement_expression(const clang::StmtExpr& expression);
  Value* with_default_member(const clang::CXXDefaultInitExpr& expression,
                             llvm::function_ref<Value*(const Expr*)> lower);

  // ---- operators.cpp ----
  Value* unary(const clang::UnaryOperator& expression);
  Value* binary(const clang::BinaryOperator& expression);
  Value* arithmetic(clang::BinaryOperatorKind operation, Value* left, QualType left_type, Value* right,
                    QualType right_type);
  Place assign(const clang::BinaryOperator& expression);
  /// Gives the place, and its value before.
  std::pair<Place, Value*> increment(const clang::UnaryOperator& expression);
  Value* advance(Value* pointer, Value* count, QualType element, bool backwards = false);
  Value* scalar_cast(const clang::CastExpr& cast);
  Place place_cast(const clang::CastExpr& cast);
  Value* adjust_to_base(Value* pointer, const clang::CastExpr& cast, bool may_be_null);
  Value* convert(Value* value, QualType to);

  // ---- objects.cpp ----
  /// Constructs an object, or binds a reference, at the address.
  void initialise(Value* at, QualType type, const Expr* initialiser);
  void initialise_aggregate(Value* at, QualType type, const Expr& initialiser);
  void initialise_list(Value* at, QualType type, llvm::ArrayRef<Expr*> elements, const Expr* filler,
                       const clang::FieldDecl* union_member);
  void initialise_field(Value* object, const clang::FieldDecl& member, const Expr* initialiser);
  void initialise_elements(Value* first, QualType element, Value* from, Value* to, const Expr* initialiser);
  void construct(Value* at, QualType type, const clang::CXXConstructExpr& expression);
  void destroy(Value* at, QualType type);
  void destroy_elements(Value* first, QualType element, Value* count);
  void destroy_at_exit(Flow::Scope& scope, Value* at, QualType type, bool only_on_unwind = false);
  void copy(Value* to, Value* from, QualType type);
  void zero(Value* at, QualType element, Value* count = nullptr);
  /// A new object that holds the prvalue, and is destroyed with the scope.
  Value* temporary(const Expr* expression, Flow::Scope& scope);
  Value* allocate(Flow::Scope& scope, QualType type);
  const ir::Layout* layout(QualType element);

  // ---- heap.cpp ----
  Value* new_expression(const clang::CXXNewExpr& expression);
  void initialise_new_array(Value* first, Value* count, const clang::CXXNewExpr& expression);
  void delete_expression(const clang::CXXDeleteExpr& expression);
  /// Calls an allocation or deallocation function of the library as an Allocate or a Free. Empty if it is another.
  std::optional<Value*> heap_call(const clang::FunctionDecl& callee, llvm::ArrayRef<Value*> arguments);
  Value* allocate_on_heap(const std::string& call, llvm::ArrayRef<Value*> arguments, bool may_throw);
  void free_on_heap(const std::string& call, llvm::ArrayRef<Value*> arguments);
  void deallocate(const clang::FunctionDecl& deallocator, Value* pointer, Value* bytes, QualType type);

  // ---- calls.cpp ----
  /// Gives the scalar or the reference that is returned. An aggregate is constructed at `result`.
  Value* call(const clang::CallExpr& expression, Value* result = nullptr, bool read_at_once = false);
  struct Callee;
  Callee resolve_callee(const clang::CallExpr& expression);
  ir::Values arguments(llvm::ArrayRef<const Expr*> expressions, llvm::ArrayRef<QualType> parameters,
                       bool right_to_left);
  Value* argument(const Expr* expression, QualType parameter);
  Value* call_function(const clang::FunctionDecl& callee, llvm::ArrayRef<Value*> arguments, Value* result = nullptr);
  Value* call_with_rule(const clang::FunctionDecl& callee, const Rule& rule, ir::Values arguments);
  Value* call_pointer(const clang::CallExpr& expression, Value* result);
  Value* emit_call(const ir::Function& callee, llvm::ArrayRef<Value*> arguments, Value* result);
  void throw_expression(const clang::CXXThrowExpr& expression);
  /// Throws the value of a C++ expression.
  void raise(const std::string& exception);

  // ---- builtins.cpp ----
  /// Lowers a call to a function that the compiler knows. Empty if it is an ordinary one.
  std::optional<Value*> builtin(const clang::CallExpr& expression, const clang::FunctionDecl& callee, Value* result);
  Value* copy_bytes(const clang::CallExpr& expression);
  Value* fill_bytes(const clang::CallExpr& expression);
  /// The library function that a __builtin_ stands for, where it has a rule; otherwise the function itself.
  const clang::FunctionDecl& library_twin(const clang::FunctionDecl& function);

  // ---- vector.cpp ----
  /// Lowers the commonest members of std::vector directly. Empty for any other function.
  std::optional<Value*> vector_member(const clang::FunctionDecl& callee, llvm::ArrayRef<Value*> arguments);
  Value* allocate_vector(Value* vector, QualType element, Value* count);

  ir::Type type_of(QualType type);
  std::int64_t size(QualType type) const;

  Importer& importer_;
  clang::ASTContext& context_;
  ir::Function& function_;
  const clang::FunctionDecl& definition_;
  llvm::StringRef name_;
  ir::Builder b_;
  Flow flow_;
  Labels labels_;
  Flow::Target exit_;
  Flow::Target break_ = 0;
  Flow::Target continue_ = 0;

  Value* this_ = nullptr;
  Value* result_ = nullptr;              ///< Where the returned object is constructed.
  Value* object_being_built_ = nullptr;  ///< What `this` means in a default member initialiser.
  Value* array_index_ = nullptr;         ///< Within an ArrayInitLoopExpr.
  /// The address of each variable. That of a reference holds the address of its object.
  llvm::DenseMap<const clang::ValueDecl*, Value*> variables_;
  llvm::DenseMap<const clang::ValueDecl*, const clang::FieldDecl*> captures_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, Value*> opaques_;
};

}  // namespace ebb::frontend
