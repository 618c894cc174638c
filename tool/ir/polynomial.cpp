#include "ir/polynomial.h"

#include <numeric>

#include "ir/builder.h"

namespace ebb::ir {
namespace {

// Past these, a subexpression is treated as one opaque factor, which keeps the cost of each subscript bounded.
constexpr int kDepthBudget = 12;
constexpr std::size_t kMostTerms = 12;

std::int64_t wrapping_add(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

std::int64_t wrapping_mul(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

bool outer_first(const Value* a, const Value* b) {
  return std::pair(a->block->depth, a->order) < std::pair(b->block->depth, b->order);
}

// Terms are ordered by their innermost factor, and the constant term comes last.
bool precedes(const Values& a, const Values& b) {
  if (a.empty() || b.empty()) return !a.empty();
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend(), outer_first);
}

// Whether the cast's result, extended to 64 bits, is its operand so extended.
bool keeps_value(const Op& cast) {
  const Type from = cast.operands[0]->type;
  const Type to = cast.result()->type;
  if (!from.is_integer() || from.size() > 8) return false;
  return cast.attributes.exact || to.size() == 8 ||
         (to.width() > from.width() && (to.is_signed() || !from.is_signed()));
}

}  // namespace

Polynomial::Polynomial(std::int64_t constant) { add({{}, constant}); }

Polynomial Polynomial::atom(Value* value) {
  Polynomial result;
  result.terms_.push_back({{value}, 1});
  return result;
}

Polynomial Polynomial::of(Value* integer) { return of(integer, kDepthBudget); }

Polynomial Polynomial::of(Value* integer, int budget) {
  if (integer->is_constant())
    return Polynomial(
        integer->as_integer().value_or(integer->bits.trunc(std::min(64U, integer->bits.getBitWidth())).getSExtValue()));
  const Op* op = integer->op;
  if (op == nullptr || budget == 0 || integer->type.size() > 8) return atom(integer);
  const auto operand = [&](unsigned i) { return of(op->operands[i], budget - 1); };
  if (op->is(Kind::Cast)) return keeps_value(*op) ? operand(0) : atom(integer);
  if (!integer->type.is_signed() && integer->type.size() < 8) return atom(integer);

  Polynomial result;
  switch (op->kind) {
    case Kind::Add: result = operand(0) + operand(1); break;
    case Kind::Sub: result = operand(0) - operand(1); break;
    case Kind::Mul: result = operand(0) * operand(1); break;
    case Kind::Neg: result = Polynomial() - operand(0); break;
    default: return atom(integer);
  }
  const auto is_small = [](const Term& term) { return term.factors.size() <= 4; };
  return result.terms_.size() <= kMostTerms && llvm::all_of(result.terms_, is_small) ? result : atom(integer);
}

Polynomial Polynomial::offset_of(const Value* pointer) {
  Polynomial bytes;
  for (; const Op* offset = pointer->defined_by(Kind::Offset); pointer = offset->operands[0])
    bytes = bytes + of(offset->operands[1]) * Polynomial(offset->attributes.size);
  return bytes;
}

void Polynomial::add(Term term) {
  auto* at = llvm::partition_point(terms_, [&](const Term& other) { return precedes(other.factors, term.factors); });
  if (at == terms_.end() || at->factors != term.factors) at = terms_.insert(at, {term.factors, 0});
  at->coefficient = wrapping_add(at->coefficient, term.coefficient);
  if (at->coefficient == 0) terms_.erase(at);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const Term& term : other.terms_) sum.add(term);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const Term& a : terms_) {
    for (const Term& b : other.terms_) {
      Term term{a.factors, wrapping_mul(a.coefficient, b.coefficient)};
      term.factors.append(b.factors);
      llvm::sort(term.factors, outer_first);
      product.add(std::move(term));
    }
  }
  return product;
}

std::optional<std::int64_t> Polynomial::as_constant() const {
  if (terms_.empty()) return 0;
  return terms_.front().factors.empty() ? std::optional(terms_.front().coefficient) : std::nullopt;
}

std::int64_t Polynomial::content() const {
  std::int64_t divisor = 0;
  for (const Term& term : terms_) divisor = term.coefficient == INT64_MIN ? 1 : std::gcd(divisor, term.coefficient);
  return divisor;
}

Polynomial Polynomial::divided_by(std::int64_t divisor) const {
  Polynomial quotient = *this;
  for (Term& term : quotient.terms_) term.coefficient /= divisor;
  return quotient;
}

bool Polynomial::varies_in(const Block& block) const {
  return llvm::any_of(terms_, [&](const Term& term) {
    return llvm::any_of(term.factors, [&](const Value* factor) { return block.encloses(factor); });
  });
}

std::optional<Polynomial::Affine> Polynomial::affine_in(const Op& loop) const {
  Affine affine;
  for (Term term : terms_) {
    const auto* index = llvm::find(term.factors, loop.loop_index());
    const bool has_index = index != term.factors.end();
    if (has_index) term.factors.erase(index);
    (has_index ? affine.slope : affine.rest).add(std::move(term));
  }
  if (affine.slope.varies_in(loop.body()) || affine.rest.varies_in(loop.body())) return std::nullopt;
  return affine;
}

Value* Polynomial::build(Builder& builder, llvm::function_ref<Value*(Value*)> map) const {
  Value* sum = builder.index(0);
  for (const Term& term : terms_) {
    const bool subtract = term.coefficient < 0 && term.coefficient != INT64_MIN && !sum->is_zero();
    Value* product = builder.index(subtract ? -term.coefficient : term.coefficient);
    for (Value* factor : term.factors) product = builder.mul(product, builder.cast(map ? map(factor) : factor, kIndex));
    sum = subtract ? builder.sub(sum, product) : builder.add(sum, product);
  }
  return sum;
}

}  // namespace ebb::ir
