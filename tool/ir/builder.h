// Builds a function's body, block by block. Pure operations are folded, shared and hoisted as they are made, so
// rebuilding a function is also how it is simplified.
#pragma once

#include "ir/ir.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace ebb::ir {

class Builder {
 public:
  /// A block under construction.
  struct Level {
    Block* block = nullptr;
    bool is_loop = false;
    Value* lower = nullptr;  ///< Of a For.
    Value* upper = nullptr;
    Value* condition = nullptr;  ///< Of an If's arm, which runs where it equals `taken`.
    bool taken = false;
    bool may_have_left = false;  ///< Something built so far in this block may throw.
  };

  /// While it lives, operations go to the end of an enclosing block: that is, before the construct being built there.
  class At {
   public:
    At(Builder& builder, unsigned depth);
    At(const At&) = delete;
    At& operator=(const At&) = delete;
    ~At();

   private:
    Builder& builder_;
    llvm::SmallVector<Level, 8> inner_;
  };

  Builder(Program& program, llvm::ArrayRef<Type> parameters, bool hoist = false);
  /// Ends the function's body.
  std::shared_ptr<const Body> finish(llvm::ArrayRef<Value*> results);

  Program& program() const { return program_; }
  llvm::ArrayRef<Value*> parameters() const { return levels_.front().block->arguments; }
  unsigned depth() const { return levels_.size() - 1; }
  const Level& level(unsigned depth) const { return levels_[depth]; }
  Block& block() const { return *levels_.back().block; }
  bool in_scope(const Value* value) const;
  /// The value of a condition, where an enclosing If has decided it.
  std::optional<bool> known(const Value* condition) const;

  const Site* site = nullptr;  ///< Given to each operation that is made.

  // ---- Constants ----
  Value* integer(Type type, std::int64_t number);
  Value* index(std::int64_t number) { return integer(kIndex, number); }
  Value* boolean(bool truth) { return integer(kBool, truth ? 1 : 0); }
  Value* floating(Type type, llvm::APFloat number);
  Value* number(Type type, int number);
  Value* zero(Type type) { return number(type, 0); }

  // ---- Pure operations ----
  Value* make(Kind kind, Type type, llvm::ArrayRef<Value*> operands, const Attributes& attributes = {});
  Value* binary(Kind kind, Value* a, Value* b) { return make(kind, a->type, {a, b}); }
  Value* add(Value* a, Value* b) { return binary(Kind::Add, a, b); }
  Value* sub(Value* a, Value* b) { return binary(Kind::Sub, a, b); }
  Value* mul(Value* a, Value* b) { return binary(Kind::Mul, a, b); }
  Value* neg(Value* a) { return make(Kind::Neg, a->type, {a}); }
  Value* compare(Kind kind, Value* a, Value* b) { return make(kind, kBool, {a, b}); }
  Value* logical_not(Value* a) { return make(Kind::Not, kBool, {a}); }
  Value* select(Value* condition, Value* a, Value* b) { return make(Kind::Select, a->type, {condition, a, b}); }
  Value* cast(Value* a, Type type, bool exact = false) { return make(Kind::Cast, type, {a}, {.exact = exact}); }
  Value* offset(Value* pointer, Value* index, std::int64_t stride);
  Value* offset(Value* pointer, std::int64_t bytes) { return offset(pointer, index(bytes), 1); }
  /// The integer as an index, in the form that subscripts have.
  Value* widen(Value* integer);
  /// max(upper - lower, 0)
  Value* trip_count(Value* lower, Value* upper);

  // ---- Operations with effects ----
  /// Adds an operation as it is given.
  Op* append(Kind kind, llvm::ArrayRef<Type> results, llvm::ArrayRef<Value*> operands,
             const Attributes& attributes = {}, llvm::ArrayRef<Block*> blocks = {});
  Value* local(std::int64_t size, unsigned alignment);
  Value* load(Type type, Value* pointer, const Attributes& attributes = {}, Value* condition = nullptr);
  void store(Value* pointer, Value* value, const Attributes& attributes = {});
  Values call(const Function& callee, llvm::ArrayRef<Value*> arguments, Attributes attributes = {});
  /// Gives null if it has no result. `result` is for one whose signature leaves that open.
  Value* call(const Instance& intrinsic, llvm::ArrayRef<Value*> arguments, std::optional<Type> result = std::nullopt);
  Value* allocate(const Instance& allocator, llvm::ArrayRef<Value*> arguments, Attributes attributes = {});
  void free(const Instance& deallocator, llvm::ArrayRef<Value*> arguments, Attributes attributes = {});

  // ---- Control flow ----
  using Arm = llvm::function_ref<Values()>;
  /// Takes the index (of a For only), then the carried values. Gives the yields.
  using LoopBody = llvm::function_ref<Values(llvm::ArrayRef<Value*>)>;

  Values branch(Value* condition, Arm then_arm, Arm else_arm, const Attributes& attributes = {});
  void when(Value* condition, llvm::function_ref<void()> arm);
  Values loop(llvm::ArrayRef<Value*> initial, LoopBody body, const Attributes& attributes = {});
  Values counted(Value* lower, Value* upper, llvm::ArrayRef<Value*> initial, LoopBody body,
                 const Attributes& attributes = {});

  /// For constructs whose blocks do not nest as the calls that build them do.
  Block* open(llvm::ArrayRef<Type> arguments = {});
  Block* open_arm(Value* condition, bool taken);
  Block* close(llvm::ArrayRef<Value*> yields = {});
  Values join(Value* condition, Block* then_block, Block* else_block, const Attributes& attributes = {});

 private:
  Value* new_value(Type type, Op* op, Block* block, unsigned index);
  Op* append_to(unsigned depth, Op op, llvm::ArrayRef<Type> results);
  unsigned placement(const Op& op) const;
  Values close_loop(Kind kind, llvm::ArrayRef<Value*> operands, llvm::ArrayRef<Value*> yields,
                    const Attributes& attributes);

  Program& program_;
  std::shared_ptr<Body> body_ = std::make_shared<Body>();
  llvm::SmallVector<Level, 8> levels_;
  llvm::DenseMap<unsigned, llvm::SmallVector<Op*, 1>> shared_;  ///< Pure operations, by hash.
  bool hoist_;
};

/// Whether a pure operation may fault, or throw, for operands that the program would not have given it.
bool may_trap(const Op& op);

/// Whether a pure operation can run where the program would not have run it.
bool is_speculatable(const Op& op);

}  // namespace ebb::ir
