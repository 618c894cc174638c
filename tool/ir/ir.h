// Ebb's intermediate representation: typed SSA scalars, explicit memory, and structured control flow in which every
// block runs to its end. Passes rebuild a function through a Builder and never edit one, so there are no use lists.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ir/intrinsic.h"
#include "ir/type.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/StringSaver.h"

namespace ebb::ir {

struct Block;
struct Function;
struct Op;

enum class Kind : std::uint8_t {
#define EBB_OP(name, kind_class) name,
#include "ir/kinds.def"
};

llvm::StringRef name_of(Kind kind);

struct Value {
  Type type;
  Op* op = nullptr;        ///< Null for a block's argument, and for a constant.
  Block* block = nullptr;  ///< Null for a constant.
  unsigned index = 0;      ///< Among its operation's results, or its block's arguments.
  unsigned order = 0;      ///< Grows with the time of creation. Keeps output independent of addresses.
  llvm::StringRef name;
  llvm::APInt bits;         ///< Of a constant.
  std::int64_t extent = 0;  ///< Of a parameter: the bytes that are always safe to read behind it.

  bool is_constant() const { return block == nullptr; }
  bool is_zero() const { return is_constant() && bits.isZero(); }
  std::optional<std::int64_t> as_integer() const;
  llvm::APFloat as_float() const { return {type.semantics(), bits}; }
  /// Whether this is a constant that equals the number.
  bool equals(int number) const;
  /// The defining operation, if it is of that kind.
  const Op* defined_by(Kind kind) const;
};

using Values = llvm::SmallVector<Value*, 4>;
using Types = llvm::SmallVector<Type, 4>;

Types types_of(llvm::ArrayRef<Value*> values);

/// The operand of a sum that the source lets the compiler fuse with it, as a product in the same expression.
enum class Contraction : std::uint8_t { None, Left, Right };

struct Attributes {
  /// Offset: the stride. Local: the bytes. Custom: a bit for each refused input. Load: how many of the loops round it a
  /// test has shown to leave its elements alone.
  std::int64_t size = 0;
  unsigned alignment = 0;
  const Function* callee = nullptr;
  const Global* global = nullptr;
  const Layout* layout = nullptr;
  llvm::StringRef text = {};

#define EBB_FLAG(name, ...) bool name = false;
#include "ir/flags.def"
  Contraction contraction = Contraction::None;  ///< Add, Sub.
  Kept kept = Kept::No;                         ///< Local, Allocate, TapeAllocate. Free: the object may be such a one.

  friend bool operator==(const Attributes&, const Attributes&) = default;
};

struct Op {
  Kind kind;
  Values operands;
  Values results;
  llvm::SmallVector<Block*, 2> blocks;
  Attributes attributes;
  const Site* site = nullptr;
  Block* parent = nullptr;

  Value* result() const { return results.front(); }
  const Block& body() const { return *blocks.front(); }
  bool is(Kind other) const { return kind == other; }
  /// Whether it is a Call of the intrinsic.
  bool calls(Intrinsic intrinsic) const;
  bool is_loop() const { return is(Kind::Loop) || is(Kind::For); }
  /// Has no effect and depends on its operands alone, so it may be shared, dropped or recomputed.
  bool is_pure() const;
  /// This operation alone, not counting its blocks.
  bool may_throw() const;

  // Of a loop.
  llvm::ArrayRef<Value*> initial() const { return llvm::ArrayRef(operands).drop_front(is(Kind::For) ? 2 : 0); }
  llvm::ArrayRef<Value*> carried() const;
  llvm::ArrayRef<Value*> next() const;
  Value* loop_index() const;
};

struct Block {
  Values arguments;
  std::vector<Op*> ops;
  Values yields;
  Op* parent = nullptr;  ///< Null for a function's body, and while the block is being built.
  unsigned depth = 0;

  /// Ends in a call that does not return. Its yields are then placeholders.
  bool diverges() const;
  /// Whether the value is defined in this block or in one nested in it. Both must be finished.
  bool encloses(const Value* value) const;
};

/// Owns the nodes of one version of a function's body.
struct Body {
  Block* entry = nullptr;
  std::deque<Value> values;
  std::deque<Op> ops;
  std::deque<Block> blocks;
};

/// A kernel that writes (result, left, right) and is linear in each array that it reads; see the runtime's bilinear.h.
struct Bilinear {
  std::string kernel;
  Type element;
  std::array<std::int64_t, 3> bytes;  ///< Behind each operand.
};

/// A rule on scalars, which takes the place of an active call. Each mode has a function with the callee's signature
/// that ends in a Custom operation. One may serve both.
struct InlinedRule {
  const Function* reverse = nullptr;
  const Function* forward = nullptr;
};

/// A rule that the runtime applies. Each mode has an expression to use in place of the call, with two more arguments:
/// slots for the adjoints of scalars, and a bit for each argument that may be active.
struct TrackedRule {
  Symbol reverse = {};
  Symbol forward = {};
  /// A body of the same meaning, for the derivatives that the rule cannot give.
  const Function* expansion = nullptr;
  std::optional<Bilinear> bilinear = std::nullopt;
};

/// What a function has in place of a body that can be differentiated.
using Treatment = std::variant<std::monostate, InlinedRule, TrackedRule, Refusal>;

/// A callee is one of four things: a body, a rule, a refusal, or else an external function, of which only the effects
/// in `native` are known.
struct Function {
  std::string name;
  Types parameters;
  Types results;
  /// Null where the definition is not visible. Bodies are immutable, so versions of a function can share one.
  std::shared_ptr<const Body> definition;
  /// Null for a function that exists only in the IR.
  std::shared_ptr<const Native> native;
  Treatment treatment = {};
  /// Has C linkage under its name, for other files to call; or, with no body and nothing native, is theirs.
  bool exported = false;
  /// A layer of a library's expression templates, which is inlined even where it is not active.
  bool is_layer = false;
  /// Marked [[no_derivative]]. It has a body only so that its stores are seen, and all that it reads are constants.
  bool is_constant = false;
  Instance intrinsic = {};
  /// A version of a sweep for the threads of a team, which each hand it their own tape.
  bool is_in_team = false;

  bool has_body() const { return definition != nullptr; }
  const Block& body() const { return *definition->entry; }
  // Each is null unless the function is of that kind.
  const InlinedRule* rule() const { return std::get_if<InlinedRule>(&treatment); }
  const TrackedRule* tracked() const { return std::get_if<TrackedRule>(&treatment); }
  const Refusal* refusal() const { return std::get_if<Refusal>(&treatment); }
  const Function* expansion() const { return tracked() != nullptr ? tracked()->expansion : nullptr; }
  const Bilinear* bilinear() const {
    return tracked() != nullptr && tracked()->bilinear ? &*tracked()->bilinear : nullptr;
  }
};

inline bool is_fallback(const Op& op) { return op.site != nullptr && op.site->is_fallback; }

/// Owns all that the functions of one program share.
class Program {
 public:
  Value* constant(Type type, const llvm::APInt& bits);
  Function& add(Function function) { return functions_.emplace_back(std::move(function)); }
  const Global* add(Global global) { return &globals_.emplace_back(std::move(global)); }
  const Layout* add(Layout layout) { return &layouts_.emplace_back(std::move(layout)); }
  const Site* add(Site site) { return &sites_.emplace_back(site); }
  llvm::StringRef intern(const llvm::Twine& text) { return strings_.save(text); }
  unsigned next_order() { return ++order_; }

  /// What a pass did with a loop, or why it could not, for users who ask.
  struct Remark {
    const Site* site;
    std::string text;
    bool is_of_loop;  ///< Or else of a tie.
  };
  void remark(const Op& op, const llvm::Twine& text) {
    if (!is_fallback(op)) remarks_.push_back({op.site, text.str(), true});
  }
  void remark_on_tie(const Op& op, const llvm::Twine& text) { remarks_.push_back({op.site, text.str(), false}); }
  std::vector<Remark> take_remarks() { return std::exchange(remarks_, {}); }

  /// The bodiless function that stands for the intrinsic, at these types.
  const Function* intrinsic(const Instance& instance, Types parameters, Types results);

  /// Whether generated code can name the thing. The front end finds that out only when it is asked.
  std::function<bool(Symbol)> can_name = [](Symbol symbol) { return static_cast<bool>(symbol); };

 private:
  llvm::BumpPtrAllocator allocator_;
  llvm::UniqueStringSaver strings_{allocator_};
  llvm::DenseMap<std::pair<unsigned, llvm::APInt>, std::unique_ptr<Value>> constants_;
  llvm::DenseMap<Intrinsic, std::vector<const Function*>> intrinsics_;
  std::deque<Function> functions_;
  std::deque<Global> globals_;
  std::deque<Layout> layouts_;
  std::deque<Site> sites_;
  std::vector<Remark> remarks_;
  unsigned order_ = 0;
};

/// Visits every operation in the block, each before those nested in it.
template <class Visit>
void walk(const Block& block, Visit&& visit) {
  for (const Op* op : block.ops) {
    visit(*op);
    for (const Block* nested : op->blocks) walk(*nested, visit);
  }
}

/// Whether any operation in the block, at any depth, passes the test.
template <class Test>
bool contains(const Block& block, Test&& test) {
  return llvm::any_of(block.ops, [&](const Op* op) {
    return test(*op) || llvm::any_of(op->blocks, [&](const Block* nested) { return contains(*nested, test); });
  });
}

/// As contains(), for an operation and all that is nested in it.
template <class Test>
bool is_or_contains(const Op& op, Test&& test) {
  return test(op) || llvm::any_of(op.blocks, [&](const Block* block) { return contains(*block, test); });
}

inline bool is_bilinear(const Op& op) { return op.is(Kind::Call) && op.attributes.callee->bilinear() != nullptr; }

/// The number of operations, nested ones included.
std::size_t size_of(const Block& block);

/// The values that a block uses but that are defined outside it, in order of first use. Constants are left out.
Values free_values(const Block& block);

/// The operand, if the value is a Detach; otherwise the value.
const Value* attached(const Value* value);

/// The pointer that this one is an offset from.
Value* root_of(Value* pointer);

/// The bytes from the pointer's root, if they are a constant.
std::optional<std::int64_t> constant_offset(const Value* pointer);

}  // namespace ebb::ir
