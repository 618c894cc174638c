#include "transform/reloads.h"

#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Past this, a copy of the whole span would be mostly of elements that are never read.
constexpr std::int64_t kWidestStride = 4;

/// The indices that a loop takes over all the iterations of those around it.
struct Span {
  Polynomial lower;
  Polynomial upper;
  llvm::SmallVector<const Op*, 2> outer;  ///< Innermost first.
};

// Widens the span over one more loop. It stays exact if only one end moves.
bool widen(Span& span, const Op& loop) {
  const auto lower = span.lower.affine_in(loop);
  const auto upper = span.upper.affine_in(loop);
  if (!lower || !upper || !lower->slope.as_constant() || !upper->slope.as_constant()) return false;
  const std::int64_t rising_lower = *lower->slope.as_constant();
  const std::int64_t rising_upper = *upper->slope.as_constant();
  if (rising_lower != 0 && rising_upper != 0) return false;
  const Polynomial first = Polynomial::of(loop.operands[0]);
  const Polynomial last = Polynomial::of(loop.operands[1]) - Polynomial(1);
  span.lower = lower->rest + lower->slope * (rising_lower > 0 ? first : last);
  span.upper = upper->rest + upper->slope * (rising_upper > 0 ? last : first);
  span.outer.push_back(&loop);
  return true;
}

Value* snapshot_address(Builder& b, const Op& load, const Cloner& primal, const analysis::Timeline& timeline,
                        Mode mode) {
  const Op* inner = load.parent->parent;
  if (inner == nullptr || !inner->is(Kind::For) || load.operands.size() > 1 || load.attributes.is_volatile)
    return nullptr;
  Value* root = root_of(load.operands[0]);
  const auto affine = Polynomial::offset_of(load.operands[0]).affine_in(*inner);
  const std::int64_t size = load.result()->type.size();
  const std::int64_t stride = affine ? affine->slope.as_constant().value_or(0) : 0;
  if (stride < size || stride > kWidestStride * size) return nullptr;

  Span span{Polynomial::of(inner->operands[0]), Polynomial::of(inner->operands[1]), {}};
  for (const Op* loop = inner->parent->parent; loop != nullptr && loop->is(Kind::For); loop = loop->parent->parent) {
    const Block& body = loop->body();
    const bool bounds_move = llvm::any_of(span.outer, [&](const Op* nested) {
      return body.encloses(nested->operands[0]) || body.encloses(nested->operands[1]);
    });
    if (analysis::is_joint(body, mode) || body.encloses(root) || affine->rest.varies_in(body) || bounds_move ||
        timeline.changes_in(load, *loop) || contains(body, [](const Op& op) { return op.may_throw(); }) ||
        !widen(span, *loop))
      break;
  }
  if (span.outer.empty()) return nullptr;

  const auto build = [&](const Polynomial& polynomial) {
    return polynomial.build(b, [&](Value* factor) { return primal[factor]; });
  };
  Value* copy = nullptr;
  {
    const Builder::At before_nest(b, b.depth() - 1 - span.outer.size());
    Value* is_read = b.compare(Kind::Lt, build(span.lower), build(span.upper));
    for (const Op* loop : span.outer)
      is_read = b.binary(Kind::And, is_read, b.compare(Kind::Lt, primal[loop->operands[0]], primal[loop->operands[1]]));
    Value* bytes = b.select(
        is_read, build((span.upper - span.lower - Polynomial(1)) * Polynomial(stride) + Polynomial(size)), b.index(0));
    copy = b.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = load.result()->type.size()})->result();
    if (!root->name.empty()) copy->name = b.program().intern("saved_" + root->name.ltrim('_'));
    b.append(Kind::Copy, {},
             {copy, b.offset(primal[root], build(affine->rest + span.lower * Polynomial(stride)), 1), bytes},
             {.tape = true});
  }
  return b.offset(copy, build(Polynomial::of(inner->loop_index()) - span.lower), stride);
}

}  // namespace

Value* mark_reloadable(Builder& builder, const Op& load, const Cloner& primal, const analysis::Timeline& timeline,
                       Mode mode) {
  Values operands{primal[load.result()]};
  Attributes attributes = load.attributes;
  if (operands.front()->is_constant()) return operands.front();
  if (timeline.survives(load)) {
    operands.append(primal[load.operands]);
  } else if (Value* address = snapshot_address(builder, load, primal, timeline, mode)) {
    operands.push_back(address);
    attributes.tape = true;
  } else {
    return operands.front();
  }
  return builder.make(Kind::Reloadable, load.result()->type, operands, attributes);
}

}  // namespace ebb::transform
