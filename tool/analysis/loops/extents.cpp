#include "analysis/loops/extents.h"

#include "ir/effects.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kMostCandidates = 24;
constexpr unsigned kMostStepsForAccess = 256;

// What it depends on is further out.
Value* innermost_factor(const Polynomial& sum, const Op& nest) {
  Value* found = nullptr;
  const auto rank = [](const Value* value) { return std::pair(value->block->depth, value->order); };
  for (const Polynomial::Term& term : sum.terms())
    for (Value* factor : term.factors)
      if (varies_within(factor, nest) && (found == nullptr || rank(found) < rank(factor))) found = factor;
  return found;
}

Polynomial::Affine split(const Polynomial& sum, const Value* factor) {
  Polynomial::Affine parts;
  for (Polynomial::Term term : sum.terms()) {
    const auto* place = llvm::find(term.factors, factor);
    const bool has_factor = place != term.factors.end();
    if (has_factor) term.factors.erase(place);
    (has_factor ? parts.slope : parts.rest).add(std::move(term));
  }
  return parts;
}

}  // namespace

bool varies_within(const Value* value, const Op& nest) { return nest.is_loop() && nest.body().encloses(value); }

bool Extent::add(const Op& access, unsigned operand) {
  steps_ = 0;
  const Polynomial begin = Polynomial::offset_of(access.operands[operand]);
  const Polynomial bytes =
      is_scalar_access(access) ? Polynomial(accessed_type(access).size()) : Polynomial::of(access.operands[2]);
  return !varies_within(root_of(access.operands[operand]), *nest_) && bound(begin, /*is_upper=*/false, begins_) &&
         bound(begin + bytes, /*is_upper=*/true, ends_);
}

bool Extent::bound(const Polynomial& sum, bool is_upper, Candidates& found) {
  if (++steps_ > kMostStepsForAccess) return false;
  Value* factor = innermost_factor(sum, *nest_);
  if (factor == nullptr) {
    for (Polynomial& known : found) {
      const auto excess = (sum - known).as_constant();
      if (!excess) continue;
      if ((*excess > 0) == is_upper) known = sum;
      return true;
    }
    found.push_back(sum);
    return found.size() <= kMostCandidates;
  }
  const auto [slope, rest] = split(sum, factor);
  if (innermost_factor(slope, *nest_) != nullptr) return false;
  // A stride is taken to have the sign that it is written with.
  const bool rises = slope.terms().front().coefficient > 0;
  if (!slope.as_constant() && !assume_not_negative(rises ? slope : Polynomial() - slope)) return false;
  const Candidates ends = ends_of(factor, rises == is_upper);
  for (const Polynomial& end : ends)
    if (!bound(slope * end + rest, is_upper, found)) return false;
  return !ends.empty();
}

Extent::Candidates Extent::ends_of(Value* factor, bool is_upper) {
  const Op& op = factor->op != nullptr ? *factor->op : *factor->block->parent;
  const auto operand = [&](unsigned i) { return Polynomial::of(op.operands[i]); };
  if (op.is(Kind::For) && factor == op.loop_index()) return {is_upper ? operand(1) - Polynomial(1) : operand(0)};
  if (factor->type.size() > kIndex.size()) return {};
  if (op.is(Kind::Select)) return {operand(1), operand(2)};
  if (!op.is(Kind::Rem) && !op.is(Kind::And)) return {};
  const Polynomial most = op.is(Kind::Rem) ? operand(1) - Polynomial(1) : operand(1);
  const bool may_be_negative = op.is(Kind::Rem) && factor->type.is_signed() && !is_upper;
  if (!assume_not_negative(most) || (may_be_negative && !assume_not_negative(operand(0)))) return {};
  return {is_upper ? most : Polynomial()};
}

Extent::Bounds Extent::build(Builder& builder, llvm::function_ref<Value*(Value*)> map) const {
  const auto extreme = [&](const Candidates& candidates, bool is_upper) {
    Value* best = candidates.front().build(builder, map);
    for (const Polynomial& candidate : llvm::drop_begin(candidates)) {
      Value* other = candidate.build(builder, map);
      best = builder.select(builder.compare(Kind::Lt, best, other), is_upper ? other : best, is_upper ? best : other);
    }
    return best;
  };
  Value* holds = builder.boolean(true);
  for (const Polynomial& sum : assumed_)
    holds = builder.binary(Kind::And, holds, builder.compare(Kind::Le, builder.index(0), sum.build(builder, map)));
  return {extreme(begins_, /*is_upper=*/false), extreme(ends_, /*is_upper=*/true), holds};
}

}  // namespace ebb::analysis
