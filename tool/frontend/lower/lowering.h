// Turns one C++ function into IR. Every variable starts in memory; later passes promote them.
// A construct that is not known here makes the function a refusal, which is an error only if the function is active.
#pragma once

#include "frontend/importer.h"
#include "frontend/lower/flow.h"
#include "frontend/lower/labels.h"
#include "frontend/vtables.h"

namespace ebb::frontend {

/// Gives `function` its body, or its refusal.
void lower_function(Importer& importer, const clang::FunctionDecl& definition, ir::Function& function);

/// Gives `wrapper` a body that runs a scalar rule and attaches its pullback, or its differential, to its value.
void lower_rule(Importer& importer, const Rule& rule, const Signature& signature, ir::Function& wrapper,
                bool differential);

/// Adds the file's new targets to the call. Gives whether it has any; Catching::end() must then follow for the link.
bool extend_open_call(Importer& importer, OpenCall& call);

class Lowering {
 public:
  Lowering(Importer& importer, ir::Function& function, const clang::FunctionDecl& definition);

  void function_body();
  void rule_body(const Rule& rule, const Signature& signature, bool differential);
  /// For the end of the call's chain. Each gives whether there are targets.
  bool add_link(OpenCall& call, llvm::ArrayRef<const clang::FunctionDecl*> targets);
  bool add_link(OpenCall& call, const clang::CXXMethodDecl& method);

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
    bool start = false;                           ///< It holds the address of a vector's first element.
    bool frozen = false;                          ///< It is a field that is marked [[no_derivative]].
    bool untyped = false;                         ///< It is in a union of integers, or may be misaligned.
  };

  /// The parts of a complex number, or of a pointer to a method. A real number has no second part.
  using Pair = std::array<Value*, 2>;

  /// Where the object of a constructor or destructor is, if it is a base that has virtual bases.
  struct Within {
    const clang::CXXRecordDecl* complete = nullptr;
    std::int64_t offset = 0;
    /// The complete class is another file's, so the base stands for it. A last parameter has its part of the VTT.
    bool is_handed_tables = false;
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
  void invoke_lambda(const clang::CXXMethodDecl& invoker);
  /// The function's body, lowered apart from the importer's own version of it.
  const ir::Function& variant(const Variants::Key& key, const clang::FunctionDecl& function, Within within);
  /// A bodiless function that has no effect, and touches none of the program's memory. Its argument, if it has
  /// one, is the address of a virtual table.
  const ir::Function& pure_function(const std::string& name, const Signature& signature, Spelling text);
  /// Makes the function a refusal. Gives a placeholder for the value of that type.
  Value* refuse(const llvm::Twine& reason, QualType type = {});
  Value* refuse(const clang::Stmt& construct);

  // ---- statements.cpp ----
  void statement(const clang::Stmt* statement);
  void entered_statement(const clang::Stmt& statement);
  void scoped_statement(const clang::Stmt* statement);
  void sequence(llvm::ArrayRef<clang::Stmt*> statements, bool repeats_first = true);
  void if_statement(const clang::IfStmt& statement);
  /// An If whose arms may jump.
  void choose(Value* condition, llvm::function_ref<void()> then_arm, llvm::function_ref<void()> else_arm);
  void switch_statement(const clang::SwitchStmt& statement);
  void return_statement(const clang::ReturnStmt& statement);
  struct LoopParts;
  void loop(const LoopParts& parts);
  Value* iteration(const LoopParts& parts, Flow::Target next);
  Value* condition(const Expr* test);
  void full_expression(const Expr* expression);

  // ---- openmp.cpp ----
  class Directive;
  void openmp(const clang::Stmt& statement);
  /// Notes a call that takes a lock. Gives the result of one that asks about the team round it, or else null.
  Value* thread_call(const clang::FunctionDecl& callee);
  struct Team {
    Value* share;
    Value* shares;
  };
  Team team_{};  ///< Of the innermost parallel region of this function.

  // ---- exceptions.cpp ----
  void throw_expression(const clang::CXXThrowExpr& expression);
  /// Throws a new exception of the named class.
  void raise(const std::string& type, const std::string& message = {});
  void try_statement(const clang::CXXTryStmt& statement);
  void handlers(const clang::CXXTryStmt& statement, unsigned first, Value* thrown);

  // ---- statics.cpp ----
  void declare_static(const clang::VarDecl& variable);
  bool may_read_region(const clang::Expr& expression);
  Place global(const clang::VarDecl& variable, QualType type);

  // ---- variables.cpp ----
  void declare(const clang::VarDecl& variable);
  bool is_the_result(const clang::VarDecl& variable) const;
  Value* storage_of(const clang::VarDecl& variable);
  Place variable(const clang::DeclRefExpr& reference);
  Place member(const clang::MemberExpr& expression);
  Place field(Value* object, const clang::FieldDecl& field);
  Value* read(const Place& place);
  void write(const Place& place, Value* value);
  ir::Attributes access(const Place& place) const;
  Place bit_field_unit(const Place& place, unsigned& shift);

  // ---- variable_length.cpp ----
  /// Works out the lengths that are written in the type. They hold for as long as the block lasts.
  void evaluate_lengths(QualType type);
  /// The size of a type, which may depend on such lengths.
  Value* bytes_of(QualType type);
  Value* size_expression(const clang::UnaryExprOrTypeTraitExpr& expression);
  void declare_variable_length(const clang::VarDecl& variable);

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
  Value* source_location(const clang::SourceLocExpr& expression);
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
                    QualType right_type, ir::Contraction contraction = ir::Contraction::None);
  /// The value, computed here and now, if the program may change or test the floating-point environment.
  Value* in_place(Value* value);
  Place assign(const clang::BinaryOperator& expression);
  /// Gives the place, and its value before.
  std::pair<Place, Value*> increment(const clang::UnaryOperator& expression);
  Value* advance(Value* pointer, Value* count, QualType element, bool backwards = false);
  Value* scalar_cast(const clang::CastExpr& cast);
  Place place_cast(const clang::CastExpr& cast);
  Value* object_of(const Expr* pointer_or_object);
  Place pointed_member(const clang::BinaryOperator& expression);
  void compare_three_ways(Value* at, const clang::BinaryOperator& expression);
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
  void call_constructor(const clang::CXXConstructorDecl& constructor, llvm::ArrayRef<Value*> arguments,
                        const Expr& expression);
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
  Value* allocate_on_heap(const ir::Instance& allocator, llvm::ArrayRef<Value*> arguments);
  /// A global `operator new` or `operator delete`. The second argument, if there is one, is an alignment.
  Value* call_global_operator(bool allocates, bool is_array, bool is_nothrow, llvm::ArrayRef<Value*> arguments);
  Value* call_bookkeeper(const clang::FunctionDecl& callee, llvm::ArrayRef<Value*> arguments);
  std::string allocator_text(const clang::FunctionDecl& allocator);
  Value* reallocate(Value* block, Value* bytes);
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
  ir::Block* pullback_block(const Rule& rule, Value* made, llvm::ArrayRef<Value*> inputs, std::int64_t refused);
  ir::Block* differential_block(const Rule& rule, Value* made, llvm::ArrayRef<Value*> inputs, std::int64_t refused);
  Value* emit_call(const ir::Function& callee, llvm::ArrayRef<Value*> arguments, Value* result);

  // ---- dispatch.cpp ----
  /// A dispatcher that is being built.
  struct Dispatch {
    struct Target {
      std::function<Value*()> test;
      std::function<Value*()> call;
    };
    Lowering& in;
    ir::Values arguments;
    Value* result;
    std::vector<Target> targets;
  };
  struct Override;
  const ir::Function& dispatcher(const Variants::Key& key, const std::string& name, const Signature& signature,
                                 const ir::Native& real, ir::Refusal refusal,
                                 llvm::function_ref<void(Dispatch&)> add_targets);
  void dispatcher_body(const Signature& signature, const ir::Function& fallback,
                       llvm::function_ref<void(Dispatch&)> add_targets);
  const ir::Function& open_call(const OpenCall& wanted, const std::string& name, const Signature& signature,
                                const ir::Native& real);
  void add_link(OpenCall& call, const Signature& signature, llvm::function_ref<void(Dispatch&)> add_targets);
  static void add_functions(Dispatch& d, llvm::ArrayRef<const clang::FunctionDecl*> targets);
  static void add_overrides(Dispatch& d, const clang::CXXMethodDecl& method, llvm::ArrayRef<Override> overrides);
  static void add_deleters(Dispatch& d, llvm::ArrayRef<Override> overrides);
  Value* call_target(const clang::FunctionDecl& target, llvm::ArrayRef<Value*> arguments, Value* result);
  Value* function_address(const clang::FunctionDecl& function);
  Value* call_pointer(const clang::CallExpr& expression, Value* result);
  Value* call_method_pointer(const clang::CallExpr& expression, Value* result);
  std::vector<Override> overrides_of(const clang::CXXMethodDecl& method, OpenCall* open = nullptr);
  Value* object_for(const Override& target, Value* object);
  Value* is_served_by(const Override& target, Value* object);
  Value* call_virtual(const clang::CXXMethodDecl& method, llvm::ArrayRef<Value*> arguments, Value* result);
  void delete_virtually(const clang::CXXDestructorDecl& destructor, Value* object);

  // ---- classes.cpp ----
  Value* vtable_of(Value* object);
  void set_vtables(const clang::CXXMethodDecl& structor);
  void set_construction_vtables(const clang::CXXMethodDecl& structor);
  /// Hands the table's address to `use`, unless it is optional and the program lacks it.
  void with_table(const clang::CXXRecordDecl& record, const clang::CXXMethodDecl& structor, Table table,
                  llvm::function_ref<void(Value*)> use);
  /// The long that is `offset` bytes from that address in a table.
  Value* table_entry(Value* table, std::int64_t offset);
  std::int64_t base_offset(const clang::CXXRecordDecl& base, bool is_virtual);
  void call_on_part(const clang::CXXMethodDecl& structor, llvm::ArrayRef<Value*> arguments, std::int64_t offset);
  void call_with_tables(const clang::CXXMethodDecl& structor, llvm::ArrayRef<Value*> arguments, const Within& part);
  void destroy_part_at_exit(const clang::CXXRecordDecl& part, std::int64_t offset, bool only_on_unwind);
  void initialise_part(const clang::CXXRecordDecl& part, std::int64_t offset, const Expr* initialiser);
  void initialise_members(const clang::CXXConstructorDecl& constructor);
  void destroy_members_at_exit(const clang::CXXDestructorDecl& destructor);
  Value* unless_null(Value* pointer, llvm::function_ref<Value*()> move);
  Value* follow(Value* pointer, const clang::CXXRecordDecl* record, llvm::ArrayRef<const clang::CXXBaseSpecifier*> path,
                bool downwards, bool may_be_null);
  Value* adjust_to_base(Value* pointer, const clang::CastExpr& cast, bool may_be_null);
  Value* to_base(Value* pointer, const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base);
  Value* dynamic_cast_to(Value* pointer, QualType from, QualType to, bool must_succeed);
  Value* type_information(const clang::CXXTypeidExpr& expression);

  // ---- pairs.cpp ----
  Pair pair(const Expr* expression);
  /// Whether pair() computes the prvalue itself. It finds any other in a temporary.
  static bool is_pair_operation(const Expr& expression);
  Place pair_part(const Place& whole, unsigned index);
  Pair read_pair(const Place& place);
  void write_pair(const Place& place, Pair value);
  Pair convert(Pair value, QualType to);
  Pair complex_arithmetic(clang::BinaryOperatorKind operation, Pair left, Pair right, QualType type);
  Place assign_pair(const clang::BinaryOperator& expression);
  Value* are_equal(const Expr* left, const Expr* right);
  Value* pair_to_scalar(const clang::CastExpr& cast);
  /// The body that stands for one of C's complex functions, or null.
  const clang::FunctionDecl* complex_body(const clang::FunctionDecl& function);
  static std::int64_t member_pointer_shift(const clang::CastExpr& cast);
  Value* method_word(const clang::FunctionDecl& method);
  Value* null_value(QualType type);
  Value* field_pointer_cast(const clang::CastExpr& cast);

  // ---- machine.cpp ----
  /// For what is typed by its operands, and not by a declaration.
  Signature signature_of_call(QualType result, llvm::ArrayRef<const Expr*> operands) const;
  void assembly(const clang::GCCAsmStmt& statement);
  Value* atomic(const clang::AtomicExpr& expression);

  // ---- builtins.cpp ----
  /// Lowers a call to a function that the compiler knows. Empty if it is an ordinary one.
  std::optional<Value*> builtin(const clang::CallExpr& expression, const clang::FunctionDecl& callee, Value* result);
  Value* copy_bytes(const clang::CallExpr& expression);
  Value* copy_bytes(Value* to, QualType to_type, Value* from, QualType from_type, Value* bytes);
  Value* fill_bytes(const clang::CallExpr& expression);
  /// The library function that a __builtin_ stands for, or null.
  const clang::FunctionDecl* library_function(const clang::FunctionDecl& function);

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
  ir::OnThrow on_throw_ = ir::OnThrow::Propagate;
  bool follows_environment_;
  ir::Builder b_;
  Flow flow_;
  Labels labels_;
  Flow::Target exit_;
  Flow::Target break_ = 0;
  Flow::Target continue_ = 0;

  Value* this_ = nullptr;
  Value* result_ = nullptr;              ///< Where the returned object is constructed.
  Value* object_being_built_ = nullptr;  ///< What `this` means in a default member initialiser.
  /// The outermost use of a default argument or member initialiser, whose place `__builtin_LINE()` and its kin give.
  const Expr* use_of_default_ = nullptr;
  Value* array_index_ = nullptr;  ///< Within an ArrayInitLoopExpr.
  Within within_;
  /// The expression that constructs a base, or the object of a delegating constructor, and that part's offset.
  std::pair<const Expr*, std::int64_t> part_being_built_;
  /// For a variable that lives in the result, a flag that says it is not to be destroyed.
  llvm::DenseMap<const clang::VarDecl*, Value*> is_returned_;
  /// The address of each variable. That of a reference holds the address of its object.
  llvm::DenseMap<const clang::ValueDecl*, Value*> variables_;
  llvm::DenseMap<const clang::ValueDecl*, const clang::FieldDecl*> captures_;
  /// Where the length of each variable-length array is kept.
  llvm::DenseMap<const Expr*, Value*> lengths_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, Value*> opaques_;
};

}  // namespace ebb::frontend
