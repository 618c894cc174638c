#include "ir/builder.h"

#include "ir/fold.h"
#include "ir/polynomial.h"
#include "llvm/ADT/Hashing.h"

namespace ebb::ir {
namespace {

unsigned hash_of(const Op& op, Type type) {
  const auto code = llvm::hash_combine(op.kind, type.scalar, op.attributes.size, op.attributes.callee,
                                       op.attributes.global, llvm::hash_combine_range(op.operands));
  return static_cast<unsigned>(code) >> 1U;  // DenseMap reserves the largest keys.
}

// What follows such an operation may rely on it to have checked something.
bool may_not_return(const Op& op) {
  if (op.may_throw()) return true;
  if (!op.is(Kind::Call) || op.is_pure()) return false;
  const Native& native = *op.attributes.callee->native;
  return native.never_returns || (native.origin != Origin::Runtime && native.origin != Origin::Summarised);
}

}  // namespace

bool may_trap(const Op& op) {
  const Type type = op.results.empty() ? op.operands.front()->type : op.result()->type;
  switch (op.kind) {
    case Kind::Div:
    case Kind::Rem: return type.is_integer() && op.operands[1]->as_integer().value_or(0) <= 0;
    case Kind::Shl:
    case Kind::Shr: return !op.operands[1]->is_constant();
    case Kind::Cast: return op.operands[0]->type.is_floating() && type.is_integer();
    case Kind::Call: return op.attributes.callee->native->may_throw || op.attributes.callee->native->may_trap;
    case Kind::Load: return true;  // The tape of a loop that runs no iteration is empty.
    default: return false;
  }
}

bool is_speculatable(const Op& op) {
  if (!op.is_pure() || may_trap(op) || op.is(Kind::Load) || op.is(Kind::Call)) return false;
  const Type type = op.result()->type;
  // A loop's index is below its bound.
  const Op* narrowed = op.is(Kind::Add) && op.operands[1]->equals(1) ? op.operands[0]->defined_by(Kind::Cast) : nullptr;
  if (narrowed != nullptr && narrowed->attributes.exact && narrowed->operands[0]->op == nullptr) return true;
  const bool can_overflow =
      op.is(Kind::Add) || op.is(Kind::Sub) || op.is(Kind::Mul) || op.is(Kind::Neg) || op.is(Kind::Shl);
  return !(can_overflow && type.is_integer() && type.is_signed() && type != kIndex) && !op.is(Kind::Offset);
}

Builder::At::At(Builder& builder, unsigned depth)
    : builder_(builder), inner_(builder.levels_.begin() + depth + 1, builder.levels_.end()) {
  builder.levels_.truncate(depth + 1);
}

Builder::At::~At() { builder_.levels_.append(inner_); }

Builder::Builder(Program& program, llvm::ArrayRef<Type> parameters, bool hoist) : program_(program), hoist_(hoist) {
  body_->entry = open(parameters);
}

std::shared_ptr<const Body> Builder::finish(llvm::ArrayRef<Value*> results) {
  close(results);
  return std::move(body_);
}

bool Builder::in_scope(const Value* value) const {
  return value->is_constant() || (value->block->depth <= depth() && levels_[value->block->depth].block == value->block);
}

std::optional<bool> Builder::known(const Value* condition) const {
  if (condition->is_constant()) return !condition->is_zero();
  if (const Op* negation = condition->defined_by(Kind::Not)) {
    const auto inner = known(negation->operands[0]);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  for (const Level& level : levels_)
    if (level.condition == condition) return level.taken;
  return std::nullopt;
}

Value* Builder::integer(Type type, std::int64_t number) {
  return program_.constant(type, llvm::APInt(64, number, true).sextOrTrunc(type.width()));
}

Value* Builder::floating(Type type, llvm::APFloat number) {
  bool inexact = false;
  number.convert(type.semantics(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  if (type.linear && number.isZero()) number.clearSign();
  return program_.constant(type, number.bitcastToAPInt());
}

Value* Builder::number(Type type, int number) {
  return type.is_floating() ? floating(type, llvm::APFloat(static_cast<double>(number))) : integer(type, number);
}

Value* Builder::new_value(Type type, Op* op, Block* block, unsigned index) {
  Value& value = body_->values.emplace_back();
  value.type = type;
  value.op = op;
  value.block = block;
  value.index = index;
  value.order = program_.next_order();
  return &value;
}

Op* Builder::append_to(unsigned depth, Op op, llvm::ArrayRef<Type> results) {
  Level& level = levels_[depth];
  Op* added = &body_->ops.emplace_back(std::move(op));
  added->site = site;
  added->parent = level.block;
  added->results.clear();
  for (const Type type : results) added->results.push_back(new_value(type, added, level.block, added->results.size()));
  for (Block* nested : added->blocks) nested->parent = added;
  level.block->ops.push_back(added);
  if (may_not_return(*added))
    for (Level& enclosing : llvm::MutableArrayRef(levels_).take_front(depth + 1)) enclosing.may_have_left = true;
  return added;
}

Op* Builder::append(Kind kind, llvm::ArrayRef<Type> results, llvm::ArrayRef<Value*> operands,
                    const Attributes& attributes, llvm::ArrayRef<Block*> blocks) {
  return append_to(depth(), {kind, Values(operands), {}, {blocks.begin(), blocks.end()}, attributes}, results);
}

// The outermost level that a pure operation can move to and that takes it out of a loop.
unsigned Builder::placement(const Op& op) const {
  unsigned best = depth();
  if (!hoist_ || may_trap(op)) return best;
  unsigned lowest = 0;
  for (const Value* operand : op.operands)
    if (!operand->is_constant()) lowest = std::max(lowest, operand->block->depth);
  for (unsigned at = depth(); at > lowest; --at) {
    const Level& level = levels_[at];
    const bool guarded = level.condition != nullptr || level.may_have_left;
    if ((!level.is_loop && level.condition == nullptr) || (guarded && !is_speculatable(op))) break;
    if (level.is_loop) best = at - 1;
  }
  return best;
}

Value* Builder::make(Kind kind, Type type, llvm::ArrayRef<Value*> operands, const Attributes& attributes) {
  Value result;
  result.type = type;
  Op op{kind, Values(operands), {&result}, {}, attributes};
  if (Value* folded = fold(*this, op)) return folded;

  // Each of the program's tests of equality may be a short cut, which is judged by itself.
  const bool is_of_site = (kind == Kind::Eq || kind == Kind::Ne) && !attributes.settled &&
                          operands[0]->type.is_floating() && !operands[0]->type.linear;
  auto& candidates = shared_[hash_of(op, type)];
  for (const Op* other : llvm::reverse(candidates))
    if (other->kind == kind && other->operands == op.operands && other->attributes == op.attributes &&
        other->result()->type == type && (!is_of_site || other->site == site) && in_scope(other->result()))
      return other->result();
  // Those in finished blocks can never match again.
  llvm::erase_if(candidates, [](const Op* other) { return other->parent->parent != nullptr; });
  const unsigned at = placement(op);
  return candidates.emplace_back(append_to(at, std::move(op), {type}))->result();
}

Value* Builder::offset(Value* pointer, Value* index, std::int64_t stride) {
  return make(Kind::Offset, kPointer, {pointer, index}, {.size = stride});
}

Value* Builder::widen(Value* integer) { return Polynomial::of(integer).build(*this); }

Value* Builder::trip_count(Value* lower, Value* upper) {
  return select(compare(Kind::Lt, lower, upper), widen(sub(upper, lower)), index(0));
}

Value* Builder::local(std::int64_t size, unsigned alignment) {
  return append(Kind::Local, {kPointer}, {}, {.size = size, .alignment = alignment})->result();
}

Value* Builder::load(Type type, Value* pointer, const Attributes& attributes, Value* condition) {
  if (const Op* detach = pointer->defined_by(Kind::Detach))
    return make(Kind::Detach, type, {load(type, detach->operands[0], attributes, condition)});
  Values operands{pointer};
  if (condition != nullptr) {
    const auto decided = known(condition);
    if (decided == false) return zero(type);
    if (!decided) operands.push_back(condition);
  }
  if (attributes.tape) return make(Kind::Load, type, operands, attributes);
  return append(Kind::Load, {type}, operands, attributes)->result();
}

void Builder::store(Value* pointer, Value* value, const Attributes& attributes) {
  const Op* detach = pointer->defined_by(Kind::Detach);
  Attributes marked = attributes;
  marked.detached |= detach != nullptr && value->type.is_floating();
  append(Kind::Store, {}, {detach != nullptr ? detach->operands[0] : pointer, value}, marked);
}

Values Builder::call(const Function& callee, llvm::ArrayRef<Value*> arguments, Attributes attributes) {
  attributes.callee = &callee;
  if (callee.native && callee.native->pure && callee.results.size() == 1)
    return {make(Kind::Call, callee.results.front(), arguments, attributes)};
  return append(Kind::Call, callee.results, arguments, attributes)->results;
}

Value* Builder::call(const Instance& intrinsic, llvm::ArrayRef<Value*> arguments, std::optional<Type> result) {
  if (!result) result = intrinsic.result();
  const Values given =
      call(*program_.intrinsic(intrinsic, types_of(arguments), result ? Types{*result} : Types{}), arguments);
  return result ? given.front() : nullptr;
}

Value* Builder::allocate(const Instance& allocator, llvm::ArrayRef<Value*> arguments, Attributes attributes) {
  attributes.callee = program_.intrinsic(allocator, types_of(arguments), {kPointer});
  return append(Kind::Allocate, {kPointer}, arguments, attributes)->result();
}

void Builder::free(const Instance& deallocator, llvm::ArrayRef<Value*> arguments, Attributes attributes) {
  attributes.callee = program_.intrinsic(deallocator, types_of(arguments), {});
  append(Kind::Free, {}, arguments, attributes);
}

Block* Builder::open(llvm::ArrayRef<Type> arguments) {
  Block* block = &body_->blocks.emplace_back();
  block->depth = levels_.size();
  for (const Type type : arguments)
    block->arguments.push_back(new_value(type, nullptr, block, block->arguments.size()));
  levels_.push_back({.block = block});
  return block;
}

Block* Builder::open_arm(Value* condition, bool taken) {
  Block* block = open();
  const Op* negation = condition->defined_by(Kind::Not);
  levels_.back().condition = negation != nullptr ? negation->operands[0] : condition;
  levels_.back().taken = taken == (negation == nullptr);
  return block;
}

Block* Builder::close(llvm::ArrayRef<Value*> yields) {
  Block* block = levels_.pop_back_val().block;
  block->yields.assign(yields.begin(), yields.end());
  return block;
}

Values Builder::join(Value* condition, Block* then_block, Block* else_block, const Attributes& attributes) {
  // A result needs the If only where an arm computes it.
  Values results(then_block->yields.size(), nullptr);
  Values then_yields;
  Values else_yields;
  for (auto [result, a, b] : llvm::zip_equal(results, then_block->yields, else_block->yields)) {
    if (a->block != then_block && b->block != else_block) {
      result = select(condition, a, b);
    } else {
      then_yields.push_back(a);
      else_yields.push_back(b);
    }
  }
  if (then_block->ops.empty() && else_block->ops.empty()) return results;

  then_block->yields = then_yields;
  else_block->yields = else_yields;
  if (const Op* negation = condition->defined_by(Kind::Not)) {
    condition = negation->operands[0];
    std::swap(then_block, else_block);
  }
  const Op* op = append(Kind::If, types_of(then_yields), {condition}, attributes, {then_block, else_block});
  const auto* next = op->results.begin();
  for (Value*& result : results)
    if (result == nullptr) result = *next++;
  return results;
}

Values Builder::branch(Value* condition, Arm then_arm, Arm else_arm, const Attributes& attributes) {
  if (const auto decided = known(condition)) return *decided ? then_arm() : else_arm();
  const Site* own_site = site;
  open_arm(condition, true);
  Block* then_block = close(then_arm());
  open_arm(condition, false);
  Block* else_block = close(else_arm());
  site = own_site;
  return join(condition, then_block, else_block, attributes);
}

void Builder::when(Value* condition, llvm::function_ref<void()> arm) {
  branch(
      condition,
      [&] {
        arm();
        return Values{};
      },
      [] { return Values{}; });
}

Values Builder::close_loop(Kind kind, llvm::ArrayRef<Value*> operands, llvm::ArrayRef<Value*> yields,
                           const Attributes& attributes) {
  Block* block = close(yields);
  const Types results = types_of(operands.drop_front(kind == Kind::For ? 2 : 0));
  return append(kind, results, operands, attributes, {block})->results;
}

Values Builder::loop(llvm::ArrayRef<Value*> initial, LoopBody body, const Attributes& attributes) {
  const Site* own_site = site;
  const Block* block = open(types_of(initial));
  levels_.back().is_loop = true;
  const Values yields = body(block->arguments);
  site = own_site;
  return close_loop(Kind::Loop, Values(initial), yields, attributes);
}

Values Builder::counted(Value* lower, Value* upper, llvm::ArrayRef<Value*> initial, LoopBody body,
                        const Attributes& attributes) {
  const Site* own_site = site;
  Values operands{lower, upper};
  llvm::append_range(operands, initial);
  const Block* block = open(types_of(llvm::ArrayRef(operands).drop_front()));
  levels_.back().is_loop = true;
  levels_.back().lower = lower;
  levels_.back().upper = upper;
  const Values yields = body(block->arguments);
  site = own_site;
  return close_loop(Kind::For, operands, yields, attributes);
}

}  // namespace ebb::ir
