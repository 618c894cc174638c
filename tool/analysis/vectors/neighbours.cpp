#include "analysis/vectors/neighbours.h"

namespace ebb::analysis {

using namespace ir;

constexpr std::int64_t kMostFields = 4;

std::vector<Stencil> find_stencils(const VectorPlan& plan) {
  std::vector<Stencil> stencils;
  if (plan.order() == VectorPlan::Order::Downwards) return stencils;
  for (const Op* op : plan.loop().body().ops) {
    if (!op->is(Kind::Accumulate) || !plan.may_delay(*op)) continue;
    const LaneAddress address = plan.address(op->operands[0]);
    const Type type = op->operands[1]->type;
    const Block& body = plan.loop().body();
    if (address.is_private || !address.is_contiguous(type) || address.uniform.varies_in(body) ||
        body.encloses(address.root))
      continue;
    const auto distance = [&](const Stencil& stencil) {
      return (address.uniform - stencil.start).as_constant().value_or(INT32_MAX);
    };
    auto near = llvm::find_if(stencils, [&](const Stencil& stencil) {
      return stencil.root == address.root && stencil.type == type && distance(stencil) % type.size() == 0 &&
             std::abs(distance(stencil)) <= kWidestStencil * type.size();
    });
    if (near == stencils.end()) near = stencils.insert(near, {address.root, address.uniform, type, {}});
    const std::int64_t along = distance(*near) / std::int64_t{type.size()};
    near->terms.emplace_back(op, along);
    const std::int64_t lowered = std::min<std::int64_t>(along - plan.delay(*op), 0);
    near->start = near->start + Polynomial(lowered * type.size());
    for (auto& term : near->terms) near->reach = std::max(near->reach, term.second -= lowered);
  }
  llvm::erase_if(stencils, [](const Stencil& stencil) { return stencil.terms.size() == 1 && stencil.reach == 0; });
  return stencils;
}

std::optional<Interleaving> find_interleaving(const VectorPlan& plan, const Op& accumulate) {
  const LaneAddress address = plan.address(accumulate.operands[0]);
  const Type type = accumulate.operands[1]->type;
  const std::int64_t size = type.size();
  const std::int64_t fields = address.slope.as_constant().value_or(0) / size;
  if (address.is_private || address.varying != Polynomial() || fields < 2 || fields > kMostFields ||
      address.slope != Polynomial(fields * size))
    return std::nullopt;
  Interleaving found;
  for (const Op* other : accumulate.parent->ops) {
    if (!other->is(Kind::Accumulate) || root_of(other->operands[0]) != address.root) continue;
    const auto gap =
        (Polynomial::offset_of(other->operands[0]) - Polynomial::offset_of(accumulate.operands[0])).as_constant();
    if (!gap) continue;
    if (other->operands[1]->type != type || !plan.may_delay(*other) || *gap % size != 0 ||
        !found.by_offset.emplace(*gap, other).second)
      return std::nullopt;
    found.last = other;
  }
  const std::int64_t span = found.by_offset.rbegin()->first - found.by_offset.begin()->first;
  return std::ssize(found.by_offset) == fields && span == (fields - 1) * size ? std::optional(found) : std::nullopt;
}

}  // namespace ebb::analysis
