#include "transform/carry_elements.h"

#include "analysis/alias.h"
#include "ir/cloner.h"
#include "ir/module.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kFurthestBack = 4;

struct Recurrence {
  const Op* store;
  Polynomial::Affine address;
  /// Each load, and how many iterations back its value was stored.
  llvm::SmallVector<std::pair<const Op*, std::int64_t>, 2> loads = {};
  std::int64_t order = 0;  ///< The furthest back of them.
};

using Recurrences = llvm::DenseMap<const Op*, llvm::SmallVector<Recurrence, 1>>;

std::optional<Polynomial::Affine> address_in(const Op& loop, const Op& access) {
  if (access.attributes != Attributes{} || loop.body().encloses(root_of(access.operands[0]))) return std::nullopt;
  return Polynomial::offset_of(access.operands[0]).affine_in(loop);
}

std::optional<Recurrence> find_recurrence(const Op& loop, const Op& store, analysis::Aliasing& aliasing) {
  const auto address = address_in(loop, store);
  const Type type = store.operands[1]->type;
  const std::int64_t slope = address ? address->slope.as_constant().value_or(0) : 0;
  if (!address || !type.is_floating() || std::abs(slope) < std::int64_t{type.size()}) return std::nullopt;

  Recurrence found{&store, *address};
  for (const Op* op : loop.body().ops) {
    if (!op->is(Kind::Load) || op->operands.size() > 1 || op->result()->type != type ||
        root_of(op->operands[0]) != root_of(store.operands[0]))
      continue;
    const auto read = address_in(loop, *op);
    const std::int64_t gap =
        read && read->slope == address->slope ? (address->rest - read->rest).as_constant().value_or(0) : 0;
    if (gap % slope != 0 || gap / slope < 1 || gap / slope > kFurthestBack) continue;
    found.loads.emplace_back(op, gap / slope);
    found.order = std::max(found.order, gap / slope);
  }
  // A check that throws may be what keeps the first loads in bounds.
  const auto interferes = [&](const Op& other) {
    Value* written = analysis::written_address(other);
    if (written != nullptr) return &other != &store && aliasing.may_overlap(other, store);
    return other.may_throw() || (other.blocks.empty() && aliasing.may_clobber(other, store));
  };
  return found.loads.empty() || contains(loop.body(), interferes) ? std::nullopt : std::optional(found);
}

class Carrier : public Cloner {
 public:
  Carrier(Builder& builder, const Recurrences& recurrences) : Cloner(builder), recurrences_(recurrences) {}

 private:
  void visit(const Op& op) override {
    if (Value* value = carried_.lookup(&op)) return bind(op.result(), value);
    const auto found = recurrences_.find(&op);
    if (found == recurrences_.end()) return Cloner::visit(op);

    Value* runs = b_.compare(Kind::Lt, (*this)[op.operands[0]], (*this)[op.operands[1]]);
    Values initial = (*this)[op.initial()];
    for (const Recurrence& each : found->second)
      for (std::int64_t back = 1; back <= each.order; ++back) initial.push_back(element_before(op, each, back, runs));
    const Values results = rebuild_loop(op, initial, [&](llvm::ArrayRef<Value*> given) {
      const std::size_t own = op.body().arguments.size();
      llvm::ArrayRef<Value*> history = given.drop_front(own);
      for (const Recurrence& each : found->second) {
        for (const auto& [load, back] : each.loads) carried_[load] = history[back - 1];
        history = history.drop_front(each.order);
      }
      Values next = clone_block(op.body(), given.take_front(own));
      history = given.drop_front(own);
      for (const Recurrence& each : found->second) {
        next.push_back((*this)[each.store->operands[1]]);
        llvm::append_range(next, history.take_front(each.order - 1));
        history = history.drop_front(each.order);
      }
      return next;
    });
    bind(op.results, llvm::ArrayRef(results).take_front(op.results.size()));
  }

  // Where the loop does not run, the pointer may be null, and nothing can be added to that.
  Value* element_before(const Op& loop, const Recurrence& each, std::int64_t back, Value* runs) {
    const Type type = each.store->operands[1]->type;
    const auto load = [&] {
      const Polynomial bytes =
          each.address.slope * (Polynomial::of(loop.operands[0]) - Polynomial(back)) + each.address.rest;
      Value* offset = bytes.build(b_, [&](Value* factor) { return (*this)[factor]; });
      return Values{b_.load(type, b_.offset((*this)[root_of(each.store->operands[0])], offset, 1))};
    };
    return b_.branch(runs, load, [&] { return Values{b_.zero(type)}; }).front();
  }

  const Recurrences& recurrences_;
  llvm::DenseMap<const Op*, Value*> carried_;
};

}  // namespace

bool carry_elements(Program& program, Function& function) {
  const Function original = function;
  analysis::Aliasing aliasing(original.body());
  Recurrences recurrences;
  walk_forward(original.body(), [&](const Op& loop) {
    if (!loop.is(Kind::For) || loop.attributes.descending) return;
    for (const Op* op : loop.body().ops)
      if (const auto found = op->is(Kind::Store) ? find_recurrence(loop, *op, aliasing) : std::nullopt)
        recurrences[&loop].push_back(*found);
  });
  if (!recurrences.empty()) rewrite<Carrier>(program, function, /*hoist=*/false, recurrences);
  return !recurrences.empty();
}

}  // namespace ebb::transform
