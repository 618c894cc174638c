#include "ir/ir.h"

#include <array>

#include "llvm/ADT/SetVector.h"

namespace ebb::ir {
namespace {

enum class Class : std::uint8_t { Pure, Effect, Control };

struct Description {
  llvm::StringLiteral name;
  Class kind_class;
};

constexpr std::array kKinds{
#define EBB_OP(name, kind_class) Description{#name, Class::kind_class},
#include "ir/kinds.def"
};

unsigned key_of(Type type) { return static_cast<unsigned>(type.scalar) << 9U | (type.linear ? 256U : 0U) | type.lanes; }

const Description& describe(Kind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

}  // namespace

llvm::StringRef name_of(Kind kind) { return describe(kind).name; }

std::optional<std::int64_t> Value::as_integer() const {
  if (!is_constant() || type.is_floating() || type.size() > 8) return std::nullopt;
  return type.is_signed() ? bits.getSExtValue() : static_cast<std::int64_t>(bits.getZExtValue());
}

bool Value::equals(int number) const {
  if (!is_constant()) return false;
  return type.is_floating() ? as_float().isExactlyValue(number) : as_integer() == number;
}

const Op* Value::defined_by(Kind kind) const { return op != nullptr && op->is(kind) ? op : nullptr; }

Types types_of(llvm::ArrayRef<Value*> values) {
  Types types;
  for (const Value* value : values) types.push_back(value->type);
  return types;
}

bool Op::is_pure() const {
  if (is(Kind::Call)) return attributes.callee->native && attributes.callee->native->pure;
  if (is(Kind::Load)) return attributes.tape;
  if (attributes.global != nullptr) return !attributes.global->per_thread;
  return describe(kind).kind_class == Class::Pure;
}

bool Op::calls(Intrinsic intrinsic) const { return is(Kind::Call) && attributes.callee->intrinsic.id == intrinsic; }

bool Op::may_throw() const {
  return (is(Kind::Call) || is(Kind::Allocate)) && (!attributes.callee->native || attributes.callee->native->may_throw);
}

llvm::ArrayRef<Value*> Op::carried() const {
  return llvm::ArrayRef(body().arguments).drop_front(is(Kind::For) ? 1 : 0);
}
llvm::ArrayRef<Value*> Op::next() const { return llvm::ArrayRef(body().yields).drop_front(is(Kind::Loop) ? 1 : 0); }
Value* Op::loop_index() const { return body().arguments.front(); }

bool Block::diverges() const {
  if (ops.empty() || !ops.back()->is(Kind::Call)) return false;
  const Function& callee = *ops.back()->attributes.callee;
  return callee.native && callee.native->never_returns;
}

bool Block::encloses(const Value* value) const {
  const Block* block = value->block;
  while (block != nullptr && block->depth > depth) block = block->parent->parent;
  return block == this;
}

Value* Program::constant(Type type, const llvm::APInt& bits) {
  auto& value = constants_[{key_of(type), bits}];
  if (!value) {
    value = std::make_unique<Value>();
    value->type = type;
    value->bits = bits;
  }
  return value.get();
}

const Function* Program::intrinsic(const Instance& instance, Types parameters, Types results) {
  std::vector<const Function*>& made = intrinsics_[instance.id];
  for (const Function* known : made)
    if (known->intrinsic == instance && known->parameters == parameters && known->results == results) return known;
  auto native = std::make_shared<Native>();
  native->parameters.resize(parameters.size());
  native->pure = instance.has(kPure) && !instance.catches;
  native->may_throw = instance.has(kThrows) && !instance.catches;
  native->never_returns = instance.has(kNeverReturns) && !instance.catches;
  if (instance.on_inner_sweep || !instance.has(kOfSweep)) native->inner = instance.row().inner;
  if (instance.on_inner_sweep && instance.has(kKeepsShadow)) native->parameters[parameters.size() - 2].kept = true;
  Function& function =
      add(Function{instance.row().name.str(), std::move(parameters), std::move(results), nullptr, std::move(native)});
  function.intrinsic = instance;
  return made.emplace_back(&function);
}

std::size_t size_of(const Block& block) {
  std::size_t size = 0;
  walk(block, [&](const Op&) { ++size; });
  return size;
}

Values free_values(const Block& block) {
  llvm::SetVector<Value*, Values> found;
  // A value in scope here that is not deeper than the block's parent was defined outside.
  const auto note = [&](llvm::ArrayRef<Value*> values) {
    for (Value* value : values)
      if (!value->is_constant() && value->block->depth < block.depth) found.insert(value);
  };
  walk(block, [&](const Op& op) {
    note(op.operands);
    for (const Block* nested : op.blocks) note(nested->yields);
  });
  note(block.yields);
  return found.takeVector();
}

const Value* attached(const Value* value) {
  return value->defined_by(Kind::Detach) != nullptr ? value->op->operands[0] : value;
}

Value* root_of(Value* pointer) {
  while (const Op* offset = pointer->defined_by(Kind::Offset)) pointer = offset->operands[0];
  return pointer;
}

std::optional<std::int64_t> constant_offset(const Value* pointer) {
  std::int64_t bytes = 0;
  while (const Op* offset = pointer->defined_by(Kind::Offset)) {
    const auto index = offset->operands[1]->as_integer();
    if (!index) return std::nullopt;
    bytes += *index * offset->attributes.size;
    pointer = offset->operands[0];
  }
  return bytes;
}

}  // namespace ebb::ir
