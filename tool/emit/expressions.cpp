#include "emit/expressions.h"

#include "analysis/memory/alias.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::emit {
namespace {

using namespace ir;

constexpr Type kByte = Scalar::Char;
constexpr unsigned kDeepestExpression = 6;

// Reads better written out at each use, as in x[i + 1], and costs the host compiler nothing.
bool is_repeated(const Op& op) {
  if (op.is(Kind::Offset) || op.is(Kind::Address) || op.is(Kind::Not)) return true;
  const bool is_step = op.is(Kind::Add) || op.is(Kind::Sub);
  return is_step && op.result()->type == kIndex && op.operands[1]->is_constant() && op.result()->name.empty();
}

// The names in the library, and in a rule's closure, say little about the user's function.
bool has_users_name(const Value* value) {
  return !value->name.empty() && !value->name.starts_with("_") &&
         (!value->type.linear || value->name.starts_with("d_"));
}

std::string cast_to(Type type, const std::string& code) {
  return llvm::formatv("static_cast<{0}>({1})", type.spelling(), code);
}

}  // namespace

Expressions::Expressions(const Block& body, Pattern pattern) : pattern_(std::move(pattern)) { plan(body); }

void Expressions::note_uses(llvm::ArrayRef<Value*> values, const Uses& uses) {
  for (const Value* value : values) {
    Uses& known = uses_[value];
    known = {known.count + uses.count, uses.block, uses.position, uses.nesting};
  }
}

void Expressions::note_access(const Op& op) {
  if (!op.is(Kind::Load) && !op.is(Kind::Store) && !op.is(Kind::Accumulate)) return;
  const Type type = ir::accessed_type(op).primal();
  const bool is_typed = !op.attributes.punned && !type.is_pointer();
  const auto [known, is_new] = pointees_.try_emplace(root_of(op.operands[0]), type);
  if (!is_typed || known->second != type) known->second = kByte;
}

// Goes backwards, so that each value's uses are known when it is reached.
void Expressions::plan(const Block& block) {
  note_uses(block.yields, {1, &block, block.ops.size(), 0});
  std::size_t next_effect = block.ops.size();
  for (std::size_t position = block.ops.size(); position-- > 0;) {
    const Op& op = *block.ops[position];
    for (const Block* nested : op.blocks) plan(*nested);
    note_access(op);
    Uses passed{1, &block, position, 0};
    const bool is_load = op.is(Kind::Load) && !op.attributes.is_volatile;
    if (op.is_pure() || is_load) {
      const Uses own = uses_.lookup(op.result());
      const bool is_single = own.count == 1 && own.block == &block && own.nesting < kDeepestExpression &&
                             (!has_users_name(op.result()) || (own.position == block.ops.size() && own.nesting == 0));
      if (is_repeated(op) || (is_single && (op.is_pure() || own.position <= next_effect))) {
        inline_.insert(op.result());
        passed = {own.count, own.block, own.position, own.nesting + (is_repeated(op) ? 0 : 1)};
      }
    } else {
      next_effect = position;
    }
    // A loop tests its bounds many times, and a conditional load would not evaluate its address.
    if (op.is(Kind::For)) note_uses(llvm::ArrayRef(op.operands).take_front(2), {2, nullptr, position, 0});
    if (op.is(Kind::Accumulate) && op.attributes.punned) note_uses(op.operands[0], passed);
    note_uses(op.operands, passed);
  }
}

bool Expressions::mentions(const Value* value, const Value* other) const {
  return value == other || (is_inline(value) && llvm::any_of(value->op->operands, [&](const Value* operand) {
                              return mentions(operand, other);
                            }));
}

void Expressions::find_variables(llvm::ArrayRef<Value*> values, Variables& found) const {
  for (const Value* value : values)
    if (is_inline(value))
      find_variables(value->op->operands, found);
    else if (!value->is_constant())
      found.insert(value);
}

void Expressions::find_variables(const Op& op, Variables& found) const {
  find_variables(op.operands, found);
  for (const Block* block : op.blocks) find_variables(free_values(*block), found);
}

Type Expressions::pointee(const Value* pointer) const {
  if (is_inline(pointer)) {
    const Op* offset = pointer->defined_by(Kind::Offset);
    const Type element = offset != nullptr ? pointee(offset->operands[0]) : kByte;
    return offset != nullptr && offset->attributes.size % element.size() == 0 ? element : kByte;
  }
  // A loop's result is the variable that it carries.
  if (pointer->op != nullptr && pointer->op->is_loop()) pointer = pointer->op->carried()[pointer->index];
  const Type element = pointees_.contains(pointer) ? pointees_.at(pointer) : kByte;
  const Op* local = pointer->defined_by(Kind::Local);
  return pointer->is_constant() || (local != nullptr && local->attributes.size % element.size() != 0) ? kByte : element;
}

std::string Expressions::type(const Value* value) const {
  return value->type.is_pointer() ? pointee(value).spelling().str() + "*" : value->type.spelling().str();
}

Expressions::Text Expressions::text(const Value* value) const {
  if (!value->is_constant()) return is_inline(value) ? compute(*value->op) : Text{variable(value), kPrimary};
  std::string code = literal(*value);
  const Precedence precedence = code.front() == '-' ? kUnary : kPrimary;
  return {std::move(code), precedence};
}

std::string Expressions::operand(const Value* value, Precedence least, bool plain_literal) const {
  if (const auto number = value->as_integer(); plain_literal && value->type.lanes == 0 && number && *number >= 0 &&
                                               llvm::isInt<32>(*number) && !value->type.is_pointer() &&
                                               !value->type.is_bool())
    return std::to_string(*number);
  const Text written = text(value);
  return written.precedence < least ? "(" + written.code + ")" : written.code;
}

std::string Expressions::bound(const Value* value) const { return operand(value, kSum, true); }

std::string Expressions::pointer_to(const Value* pointer, Type element) const {
  if (pointer->is_zero()) return "static_cast<" + element.spelling().str() + "*>(nullptr)";
  return pointee(pointer) == element ? operand(pointer, kPrimary)
                                     : llvm::formatv("as<{0}>({1})", element.spelling(), use(pointer)).str();
}

std::string Expressions::use_as(const Value* value, const Value* model) const {
  if (!value->type.is_pointer()) return use(value);
  if (value->is_zero()) return "nullptr";
  const Type element = model != nullptr ? pointee(model) : kByte;
  return pointee(value) == element ? use(value) : pointer_to(value, element);
}

std::string Expressions::negation(const Value* condition) const {
  const Op* negated = condition->defined_by(Kind::Not);
  return negated != nullptr ? use(negated->operands[0]) : "!" + operand(condition, kUnary);
}

std::string Expressions::substitute(llvm::StringRef pattern, llvm::ArrayRef<Value*> operands) const {
  std::string code;
  while (!pattern.empty()) {
    unsigned index = 0;
    const char c = pattern.front();
    pattern = pattern.drop_front();
    // A $ may also be part of an identifier, or of a string.
    const bool is_placeholder = c == '$' && !operands.empty() && (code.empty() || !llvm::isAlnum(code.back())) &&
                                !pattern.consumeInteger(10, index);
    if (is_placeholder)
      code += use(operands[index]);
    else
      code += c;
  }
  return code;
}

Expressions::Text Expressions::infix(const Op& op, const char* symbol, Precedence precedence) const {
  const Value* left = op.operands[0];
  const Value* right = op.operands[1];
  // Compilers warn about operators below the shifts that are mixed without parentheses.
  const bool is_arithmetic = precedence >= kSum;
  const Precedence least = is_arithmetic               ? precedence
                           : precedence == kLogical    ? kComparison
                           : precedence == kComparison ? kSum
                                                       : kUnary;
  const auto side = [&](const Value* value, Precedence needed, bool plain) {
    if (value->type.is_pointer() && (pointee(left) != pointee(right) || value->is_zero()))
      return pointer_to(value, pointee(left->is_zero() ? right : left));
    // Two arrays cannot be compared, but their addresses can.
    if (value->defined_by(Kind::Local) != nullptr) return "+" + variable(value);
    return value->type.is_bool() && precedence != kLogical ? operand(value, kPrimary) : operand(value, needed, plain);
  };
  const std::string code =
      side(left, least, !right->is_constant() && precedence != kShift) + " " + symbol + " " +
      side(right, is_arithmetic ? static_cast<Precedence>(precedence + 1) : least, !left->is_constant());
  // C++ does no arithmetic in types narrower than int.
  const Type type = op.result()->type;
  return type.size() < 4 && !type.is_bool() ? Text{cast_to(type, code), kPrimary} : Text{code, precedence};
}

Expressions::Text Expressions::conversion(const Op& op) const {
  const Value* from = op.operands[0];
  const Type to = op.result()->type;
  if (from->type.primal() == to.primal()) return text(from);
  if (to.lanes != 0) return {llvm::formatv("{0}({1})", to.spelling(), use(from)), kPrimary};
  if (op.is(Kind::Bitcast)) return {llvm::formatv("from_bits<{0}>({1})", to.spelling(), use(from)), kPrimary};
  if (to.is_pointer()) return {"reinterpret_cast<char*>(" + cast_to(Scalar::U64, use(from)) + ")", kPrimary};
  return {cast_to(to, from->type.is_pointer() ? "reinterpret_cast<unsigned long>(" + use(from) + ")" : use(from)),
          kPrimary};
}

// The index of an Offset, in elements of that size.
std::string Expressions::subscript(const Op& offset, std::int64_t element, Precedence least) const {
  const std::int64_t factor = offset.attributes.size / element;
  const Value* index = offset.operands[1];
  if (const auto known = index->as_integer()) return std::to_string(*known * factor);
  return factor == 1 ? operand(index, least) : std::to_string(factor) + " * " + operand(index, kUnary);
}

Expressions::Text Expressions::offset(const Op& op) const {
  const Type element = pointee(op.result());
  return {pointer_to(op.operands[0], element) + " + " + subscript(op, element.size(), kProduct), kSum};
}

// Pointers are accessed as void*, which both compilers let alias a pointer of any type.
std::string Expressions::object(const Op& access) const {
  const Type type = ir::accessed_type(access).primal();
  const Value* address = access.operands[0];
  const Op* offset = address->defined_by(Kind::Offset);
  const bool is_indexed = offset != nullptr && offset->attributes.size % type.size() == 0;
  const Value* base = is_indexed ? offset->operands[0] : address;
  const std::string spelling =
      (type.is_pointer() ? "void*" : type.spelling().str()) + (access.attributes.is_volatile ? " volatile" : "");
  const std::string array = type.is_pointer() || access.attributes.is_volatile
                                ? "as<" + spelling + ">(" + use(base) + ")"
                                : pointer_to(base, type);
  return array + "[" + (is_indexed ? subscript(*offset, type.size(), kConditional) : "0") + "]";
}

Expressions::Text Expressions::load(const Op& op) const {
  const Type type = op.result()->type;
  const std::string address = use(op.operands[0]);
  std::string code = !op.attributes.punned ? object(op)
                     : type.is_bool()      ? "(read_as<char>(" + address + ") != 0)"
                                           : llvm::formatv("read_as<{0}>({1})", type.spelling(), address).str();
  if (type.is_pointer()) code = llvm::formatv("as<{0}>({1})", pointee(op.result()).spelling(), code);
  if (op.operands.size() == 1) return {code, kPrimary};
  return {operand(op.operands[1], kLogical) + " ? " + code + " : " +
              (type.is_pointer()     ? "nullptr"
               : type == Scalar::F64 ? "0.0"
                                     : cast_to(type, "0")),
          kConditional};
}

std::string Expressions::assignment(const Op& op) const {
  const Value* value = op.operands[1];
  const bool adds = op.is(Kind::Accumulate);
  if (op.attributes.punned) {
    const std::string address = use(op.operands[0]);
    const std::string added =
        adds ? llvm::formatv("read_as<{0}>({1}) + {2}", value->type.spelling(), address, operand(value, kProduct)).str()
             : use_as(value, nullptr);
    return llvm::formatv("write_as<{0}>({1}, {2})", value->type.spelling(), address, added);
  }
  if (adds && is_inline(value) && value->op->is(Kind::Neg)) return object(op) + " -= " + use(value->op->operands[0]);
  return object(op) + (adds ? " += " : " = ") + use(value);
}

Expressions::Text Expressions::compute(const Op& op) const {
  const bool is_logical = op.result()->type.is_bool();
  const auto guarded = [&](const char* function) {
    return Text{llvm::formatv("{0}({1}, {2})", function, use(op.operands[0]), use(op.operands[1])), kPrimary};
  };
  switch (op.kind) {
    case Kind::Add: return infix(op, "+", kSum);
    case Kind::Sub: return infix(op, "-", kSum);
    case Kind::Mul:
      if (op.attributes.decides) return guarded("rounded_product");
      return infix(op, "*", kProduct);
    case Kind::MultiplyAdd: return {substitute("multiply_add($0, $1, $2)", op.operands), kPrimary};
    case Kind::Div: return infix(op, "/", kProduct);
    case Kind::Rem: return infix(op, "%", kProduct);
    case Kind::Scale: return op.attributes.unguarded ? infix(op, "*", kProduct) : guarded("times");
    case Kind::Quotient: return op.attributes.unguarded ? infix(op, "/", kProduct) : guarded("over");
    case Kind::And: return is_logical ? infix(op, "&&", kLogical) : infix(op, "&", kBitwise);
    case Kind::Or: return is_logical ? infix(op, "||", kLogical) : infix(op, "|", kBitwise);
    case Kind::Xor: return is_logical ? infix(op, "!=", kComparison) : infix(op, "^", kBitwise);
    case Kind::Shl: return infix(op, "<<", kShift);
    case Kind::Shr: return infix(op, ">>", kShift);
    case Kind::Eq: return infix(op, "==", kComparison);
    case Kind::Ne: return infix(op, "!=", kComparison);
    case Kind::Lt: return infix(op, "<", kComparison);
    case Kind::Le: return infix(op, "<=", kComparison);
    case Kind::Neg: return {"-" + operand(op.operands[0], kPrimary), kUnary};
    case Kind::Not: return {(is_logical ? "!" : "~") + operand(op.operands[0], kUnary), kUnary};
    case Kind::Select: {
      if (op.operands[0]->type.lanes != 0) return {substitute("blend($0, $1, $2)", op.operands), kPrimary};
      const auto arm = [&](unsigned i) {
        return op.result()->type.is_pointer() ? pointer_to(op.operands[i], kByte) : operand(op.operands[i], kLogical);
      };
      return {operand(op.operands[0], kLogical) + " ? " + arm(1) + " : " + arm(2), kConditional};
    }
    case Kind::Detach:
      return {op.result()->type.is_pointer() ? pointer_to(op.operands[0], kByte) : operand(op.operands[0], kPrimary),
              kPrimary};
    case Kind::Cast:
    case Kind::Bitcast: return conversion(op);
    case Kind::Offset: return offset(op);
    case Kind::Distance: return {"bytes_between(" + use(op.operands[1]) + ", " + use(op.operands[0]) + ")", kPrimary};
    case Kind::Load: return load(op);
    default: return {substitute(pattern_(op), op.operands), kPrimary};
  }
}

std::string Expressions::definition(const Op& op) const {
  if (op.results.empty()) return substitute(pattern_(op), op.operands);
  const std::string code = compute(op).code;
  const Value* result = op.result();
  return result->type.is_pointer() && !op.is(Kind::Load) && pointee(result) != kByte
             ? llvm::formatv("as<{0}>({1})", pointee(result).spelling(), code).str()
             : code;
}

}  // namespace ebb::emit
