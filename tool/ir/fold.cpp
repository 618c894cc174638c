#include "ir/fold.h"

#include <numeric>

#include "ir/polynomial.h"
#include "llvm/ADT/Sequence.h"

namespace ebb::ir {
namespace {

bool is_commutative(Kind kind) {
  return llvm::is_contained({Kind::Add, Kind::Mul, Kind::And, Kind::Or, Kind::Xor, Kind::Eq, Kind::Ne}, kind);
}

bool is_never_null(Value* pointer) {
  const Value* root = root_of(pointer);
  if (const Op* allocation = root->defined_by(Kind::Allocate)) return allocation->may_throw();
  return root->defined_by(Kind::Local) != nullptr || root->defined_by(Kind::Address) != nullptr || root->extent > 0;
}

// The constant that the value adds to its first operand.
std::optional<std::int64_t> increment_of(const Value& value) {
  if (value.op == nullptr || !(value.op->is(Kind::Add) || value.op->is(Kind::Sub))) return std::nullopt;
  const auto amount = value.op->operands[1]->as_integer();
  if (!amount || !llvm::isInt<24>(*amount)) return std::nullopt;
  return value.op->is(Kind::Add) ? *amount : -*amount;
}

class Folder {
 public:
  Folder(Builder& builder, Op& op)
      : b_(builder), op_(op), type_(op.result()->type), x_(op.operands.front()), y_(op.operands.back()) {}

  Value* run() {
    switch (op_.kind) {
      case Kind::Add:
      case Kind::Sub: return type_.linear ? linear_sum() : type_.is_integer() ? integer_sum() : nullptr;
      case Kind::Mul:
      case Kind::Div: return product();
      case Kind::Neg:
      case Kind::Not: return involution();
      case Kind::And:
      case Kind::Or:
      case Kind::Xor: return bitwise();
      case Kind::Shl:
      case Kind::Shr: return y_->is_zero() ? x_ : nullptr;
      case Kind::Eq:
      case Kind::Ne:
      case Kind::Lt:
      case Kind::Le: return comparison();
      case Kind::Select: return selection();
      case Kind::Cast:
      case Kind::Bitcast: return conversion();
      case Kind::Detach: return detachment();
      case Kind::Offset: return offset();
      case Kind::Distance: return root_of(x_) == root_of(y_) ? difference().build(b_) : nullptr;
      case Kind::Scale:
      case Kind::Quotient: return scaling();
      default: return nullptr;
    }
  }

 private:
  Polynomial difference() const { return Polynomial::offset_of(x_) - Polynomial::offset_of(y_); }

  Value* detachment() {
    const Op* inner = x_->defined_by(Kind::Detach);
    if (inner != nullptr && inner->attributes.of_rule && !op_.attributes.of_rule)
      return b_.make(Kind::Detach, type_, inner->operands);
    return type_.is_integer() || x_->is_constant() || inner != nullptr ? x_ : nullptr;
  }

  Value* linear_sum() {
    const bool adds = op_.is(Kind::Add);
    if (y_->is_zero()) return x_;
    if (x_->is_zero()) return adds ? y_ : b_.neg(y_);
    if (const Op* negated = y_->defined_by(Kind::Neg))
      return b_.binary(adds ? Kind::Sub : Kind::Add, x_, negated->operands[0]);
    if (const Op* negated = x_->defined_by(Kind::Neg); negated != nullptr && adds)
      return b_.sub(y_, negated->operands[0]);
    // Halves the work for a square.
    const Op* first = x_->defined_by(Kind::Scale);
    if (adds && first != nullptr && x_ == y_)
      return b_.make(Kind::Scale, type_, {b_.add(first->operands[0], first->operands[0]), first->operands[1]},
                     first->attributes);
    return nullptr;
  }

  Value* integer_sum() {
    if (y_->is_zero()) return x_;
    if (op_.is(Kind::Sub) && x_ == y_) return b_.zero(type_);
    if (x_->is_constant() || y_->is_constant()) {
      const auto outer = increment_of(own_result());
      const auto inner = increment_of(*x_);
      if (!outer || !inner) return nullptr;
      const std::int64_t total = *outer + *inner;
      return b_.binary(total < 0 ? Kind::Sub : Kind::Add, x_->op->operands[0], b_.integer(type_, std::abs(total)));
    }
    return nullptr;
  }

  Value own_result() const {
    Value result;
    result.op = &op_;
    return result;
  }

  Value* product() {
    if (y_->equals(1)) return x_;
    if (!type_.is_integer()) return nullptr;
    if (op_.is(Kind::Mul)) return y_->is_zero() ? y_ : y_->equals(-1) && type_.is_signed() ? b_.neg(x_) : nullptr;
    const std::int64_t divisor = y_->as_integer().value_or(0);
    if (!op_.attributes.exact || divisor <= 0) return nullptr;
    const Polynomial dividend = Polynomial::of(x_);
    return dividend.content() % divisor == 0 ? b_.cast(dividend.divided_by(divisor).build(b_), type_) : nullptr;
  }

  Value* involution() {
    if (const Op* inner = x_->defined_by(op_.kind)) return inner->operands[0];
    return type_.linear && x_->is_zero() ? x_ : nullptr;
  }

  Value* bitwise() {
    if (x_ == y_) return op_.is(Kind::Xor) ? b_.zero(type_) : x_;
    if (type_.is_bool() && !y_->is_constant()) {
      if (const auto decided = b_.known(x_)) return b_.binary(op_.kind, y_, b_.boolean(*decided));
      if (const auto decided = b_.known(y_)) return b_.binary(op_.kind, x_, b_.boolean(*decided));
    }
    if (y_->is_zero()) return op_.is(Kind::And) ? y_ : x_;
    if (!y_->is_constant() || !y_->bits.isAllOnes()) return nullptr;
    return op_.is(Kind::And) ? x_ : op_.is(Kind::Or) ? y_ : b_.make(Kind::Not, type_, {x_});
  }

  Value* comparison() {
    // Pushes a comparison with a constant into a choice between constants, which is how jumps are tested.
    if (const Op* choice = x_->defined_by(Kind::Select);
        choice != nullptr && y_->is_constant() && is_choice_of_constants(*choice))
      return b_.select(choice->operands[0], b_.compare(op_.kind, choice->operands[1], y_),
                       b_.compare(op_.kind, choice->operands[2], y_));
    if (x_->type.is_floating()) return nullptr;
    if (op_.is(Kind::Ne)) return b_.logical_not(b_.compare(Kind::Eq, x_, y_));
    if (x_ == y_) return b_.boolean(!op_.is(Kind::Lt));
    if (x_->type.is_bool() && op_.is(Kind::Eq) && y_->is_constant()) return y_->is_zero() ? b_.logical_not(x_) : x_;
    if (!x_->type.is_pointer()) return unsigned_bound();
    if (op_.is(Kind::Eq) && y_->is_zero() && is_never_null(x_)) return b_.boolean(false);
    if (root_of(x_) != root_of(y_)) return nullptr;
    return b_.compare(op_.kind, difference().build(b_), b_.index(0));
  }

  Value* unsigned_bound() {
    if (x_->type.is_signed()) return nullptr;
    if (op_.is(Kind::Lt) && y_->is_zero()) return b_.boolean(false);
    return op_.is(Kind::Le) && x_->is_zero() ? b_.boolean(true) : nullptr;
  }

  static bool is_choice_of_constants(const Op& choice, int depth = 4) {
    return depth > 0 && llvm::all_of(llvm::drop_begin(choice.operands), [&](const Value* arm) {
             return arm->is_constant() ||
                    (arm->defined_by(Kind::Select) && is_choice_of_constants(*arm->op, depth - 1));
           });
  }

  Value* selection() {
    Value* yes = op_.operands[1];
    Value* no = op_.operands[2];
    if (const auto decided = b_.known(x_)) return *decided ? yes : no;
    if (yes == no) return yes;
    if (const Op* negation = x_->defined_by(Kind::Not)) return b_.select(negation->operands[0], no, yes);
    // Two guards on one zero are still a guard, and no choice of the program's.
    if (const Op* inner = yes->defined_by(Kind::Select); inner != nullptr && inner->operands[0] == x_)
      return b_.make(Kind::Select, type_, {x_, inner->operands[1], no},
                     {.guard = op_.attributes.guard && inner->attributes.guard});
    if (const Op* inner = no->defined_by(Kind::Select); inner != nullptr && inner->operands[0] == x_)
      return b_.select(x_, yes, inner->operands[2]);
    if (!type_.is_bool()) return nullptr;
    if (no->is_constant())
      return no->is_zero() ? b_.binary(Kind::And, x_, yes) : b_.binary(Kind::Or, b_.logical_not(x_), yes);
    if (yes->is_constant())
      return yes->is_zero() ? b_.binary(Kind::And, b_.logical_not(x_), no) : b_.binary(Kind::Or, x_, no);
    return nullptr;
  }

  Value* conversion() {
    if (x_->type == type_) return x_;
    const Op* inner = x_->defined_by(op_.kind);
    if (op_.is(Kind::Bitcast)) return nullptr;
    if (type_.is_bool() && inner != nullptr && inner->operands[0]->type == type_) return inner->operands[0];
    if (type_.is_bool()) return b_.compare(Kind::Ne, x_, b_.zero(x_->type));
    if (inner == nullptr || !x_->type.is_integer() || !type_.is_integer()) return nullptr;
    Value* source = inner->operands[0];
    if (!source->type.is_integer()) return nullptr;
    // Through a type that loses nothing that the outer cast would keep.
    if (inner->attributes.exact) return b_.cast(source, type_, op_.attributes.exact);
    return x_->type.width() >= type_.width() ? b_.cast(source, type_) : nullptr;
  }

  // Every address is one Offset from its root, by a polynomial in canonical form.
  Value* offset() {
    if (const Op* detach = x_->defined_by(Kind::Detach))
      return b_.make(Kind::Detach, kPointer, {b_.offset(detach->operands[0], y_, op_.attributes.size)});
    const Polynomial bytes = Polynomial::offset_of(x_) + Polynomial::of(y_) * Polynomial(op_.attributes.size);
    if (bytes.terms().empty()) return root_of(x_);
    op_.attributes.size = std::gcd(bytes.content(), std::int64_t{8});
    op_.operands = {root_of(x_), bytes.divided_by(op_.attributes.size).build(b_)};
    return nullptr;
  }

  Value* scaling() {
    if (x_->is_zero() || y_->equals(1)) return x_;
    if (y_->equals(-1)) return b_.neg(x_);
    if (op_.is(Kind::Scale) && y_->is_zero()) return b_.zero(type_);
    if (const Op* negated = x_->defined_by(Kind::Neg))
      return b_.neg(b_.make(op_.kind, type_, {negated->operands[0], y_}, op_.attributes));
    const bool is_harmless = y_->is_constant() && y_->as_float().isFiniteNonZero();
    op_.attributes.unguarded = op_.attributes.unguarded || is_harmless || is_known_nonzero(x_);
    return nullptr;
  }

  bool is_known_nonzero(const Value* value) const {
    if (const Op* sum = value->defined_by(Kind::Add); sum != nullptr && sum->operands[0] == sum->operands[1])
      value = sum->operands[0];
    return llvm::any_of(llvm::seq_inclusive(0U, b_.depth()), [&](unsigned depth) {
      const Builder::Level& level = b_.level(depth);
      const Op* test = level.condition != nullptr && level.taken ? level.condition->defined_by(Kind::Ne) : nullptr;
      return test != nullptr && test->operands[0] == value && test->operands[1]->is_zero();
    });
  }

  Builder& b_;
  Op& op_;
  Type type_;
  Value* x_;  ///< The first operand.
  Value* y_;  ///< The last.
};

}  // namespace

Value* fold(Builder& builder, Op& op) {
  if (op.operands.empty() || op.is(Kind::Call) || op.is(Kind::Load)) return nullptr;
  // What runs in lanes was folded while it was scalar.
  if (op.result()->type.lanes != 0)
    return op.is(Kind::Cast) && op.operands[0]->type == op.result()->type ? op.operands[0] : nullptr;
  if (op.operands.size() <= 2 && llvm::all_of(op.operands, [](const Value* operand) { return operand->is_constant(); }))
    if (Value* constant = evaluate(builder, op)) return constant;
  if (is_commutative(op.kind) && op.operands[0]->is_constant()) {
    std::swap(op.operands[0], op.operands[1]);
    if (op.attributes.contraction == Contraction::Right) op.attributes.contraction = Contraction::Left;
  }
  return Folder(builder, op).run();
}

}  // namespace ebb::ir
