#include "analysis/reuse.h"

namespace ebb::analysis {
namespace {

using namespace ir;

// Past this, most elements of the span would never be read.
constexpr std::int64_t kWidestStride = 4;

// The For that runs the operation in each of its iterations. An If that only skips zeros hides nothing from it.
const Op* loop_round(const Op& op) {
  const Op* enclosing = op.parent->parent;
  while (enclosing != nullptr && enclosing->is(Kind::If) && enclosing->attributes.exact)
    enclosing = enclosing->parent->parent;
  return enclosing != nullptr && enclosing->is(Kind::For) ? enclosing : nullptr;
}

// Widens the span over one more loop. It stays exact if only one end moves.
bool widen(Reuse& reuse, const Op& loop) {
  const auto lower = reuse.lower.affine_in(loop);
  const auto upper = reuse.upper.affine_in(loop);
  const auto rising_lower = lower ? lower->slope.as_constant() : std::nullopt;
  const auto rising_upper = upper ? upper->slope.as_constant() : std::nullopt;
  if (!lower || !upper || !rising_lower || !rising_upper || (*rising_lower != 0 && *rising_upper != 0)) return false;
  const Polynomial first = Polynomial::of(loop.operands[0]);
  const Polynomial last = Polynomial::of(loop.operands[1]) - Polynomial(1);
  reuse.lower = lower->rest + lower->slope * (*rising_lower > 0 ? first : last);
  reuse.upper = upper->rest + upper->slope * (*rising_upper > 0 ? last : first);
  reuse.outer.push_back(&loop);
  return true;
}

}  // namespace

Value* Reuse::is_read(Builder& builder, Map map) const {
  Value* runs = builder.compare(Kind::Lt, lower.build(builder, map), upper.build(builder, map));
  for (const Op* loop : outer)
    runs = builder.binary(Kind::And, runs, builder.compare(Kind::Lt, map(loop->operands[0]), map(loop->operands[1])));
  return runs;
}

std::optional<Reuse> find_reuse(const Op& load, llvm::function_ref<bool(const Op&)> may_repeat) {
  const Op* inner = loop_round(load);
  if (inner == nullptr || load.operands.size() > 1 || load.attributes.is_volatile) return std::nullopt;
  const auto affine = Polynomial::offset_of(load.operands[0]).affine_in(*inner);
  const std::int64_t size = load.result()->type.size();
  const std::int64_t stride = affine ? affine->slope.as_constant().value_or(0) : 0;
  if (!affine || stride < size || stride > kWidestStride * size) return std::nullopt;

  Reuse reuse{inner, {}, Polynomial::of(inner->operands[0]), Polynomial::of(inner->operands[1]), affine->rest, stride};
  for (const Op* loop = loop_round(*inner); loop != nullptr; loop = loop_round(*loop)) {
    const Block& body = loop->body();
    const bool bounds_move = llvm::any_of(reuse.outer, [&](const Op* nested) {
      return body.encloses(nested->operands[0]) || body.encloses(nested->operands[1]);
    });
    // A check that throws may be what keeps the load in bounds.
    if (body.encloses(root_of(load.operands[0])) || reuse.rest.varies_in(body) || bounds_move || !may_repeat(*loop) ||
        contains(body, [](const Op& op) { return op.may_throw() || op.parent->diverges(); }) || !widen(reuse, *loop))
      break;
  }
  return reuse.outer.empty() ? std::nullopt : std::optional(std::move(reuse));
}

}  // namespace ebb::analysis
