#include "transform/reshape/scalar_replacement.h"

#include "analysis/memory/alias.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kFurthestBack = 4;

struct Recurrence {
  const Op* store;
  Polynomial::Affine address;
  bool stays;  ///< On one element, which is then stored once, after the loop.
  /// Each load, and how many iterations back its value was stored.
  llvm::SmallVector<std::pair<const Op*, std::int64_t>, 2> loads = {};
  std::int64_t order = 0;  ///< The furthest back of them.
};

using Recurrences = llvm::DenseMap<const Op*, llvm::SmallVector<Recurrence, 1>>;

std::optional<Polynomial::Affine> address_in(const Op& loop, const Op& access) {
  if (access.attributes != Attributes{} || loop.body().encloses(root_of(access.operands[0]))) return std::nullopt;
  return Polynomial::offset_of(access.operands[0]).affine_in(loop);
}

class Finder {
 public:
  Finder(const Function& function, const analysis::PointsTo& points_to)
      : aliasing_(function.body()), points_to_(points_to) {}

  std::optional<Recurrence> find(const Op& loop, const Op& store) {
    const auto address = address_in(loop, store);
    const Type type = store.operands[1]->type;
    const auto slope = address ? address->slope.as_constant() : std::nullopt;
    if (!address || !slope || !type.is_floating() || (*slope != 0 && std::abs(*slope) < std::int64_t{type.size()}))
      return std::nullopt;

    Recurrence found{&store, *address, *slope == 0};
    for (const Op* op : loop.body().ops) {
      if (op == &store && found.stays) break;
      if (const std::int64_t back = distance(loop, *op, found); back >= 1 && back <= kFurthestBack) {
        found.loads.emplace_back(op, back);
        found.order = std::max(found.order, back);
      }
    }
    if (found.loads.empty() || contains(loop.body(), [&](const Op& other) { return interferes(other, found); }))
      return std::nullopt;
    return found;
  }

 private:
  // How many iterations back the operation, if it is a Load, reads what the recurrence has stored. Otherwise zero.
  static std::int64_t distance(const Op& loop, const Op& op, const Recurrence& recurrence) {
    const Op& store = *recurrence.store;
    if (!op.is(Kind::Load) || op.operands.size() > 1 || op.result()->type != store.operands[1]->type ||
        root_of(op.operands[0]) != root_of(store.operands[0]))
      return 0;
    const auto read = address_in(loop, op);
    if (!read || read->slope != recurrence.address.slope) return 0;
    const auto gap = (recurrence.address.rest - read->rest).as_constant();
    const std::int64_t slope = read->slope.as_constant().value_or(0);
    if (slope == 0) return gap == 0 ? 1 : 0;
    return gap && *gap % slope == 0 ? *gap / slope : 0;
  }

  // Whether the access is to another field, at a fixed distance.
  static bool is_neighbour(const Op& other, const Op& store) {
    if ((!other.is(Kind::Load) && !other.is(Kind::Store)) || root_of(other.operands[0]) != root_of(store.operands[0]))
      return false;
    const auto gap =
        (Polynomial::offset_of(other.operands[0]) - Polynomial::offset_of(store.operands[0])).as_constant();
    return gap && (*gap >= std::int64_t{store.operands[1]->type.size()} ||
                   -*gap >= std::int64_t{ir::accessed_type(other).size()});
  }

  // Each analysis can tell apart things that the other cannot.
  bool may_touch(const Op& other, unsigned operand, const Op& store) const {
    const analysis::Objects theirs = points_to_.objects(other.operands[operand]);
    const analysis::Objects ours = points_to_.objects(store.operands[0]);
    const auto is_shared = [&](const analysis::Objects& objects) {
      for (const analysis::ObjectId id : objects)
        if (points_to_[id].is_shared()) return true;
      return false;
    };
    return (theirs.intersects(ours) || (is_shared(theirs) && is_shared(ours))) &&
           (operand == 0 ? aliasing_.may_overlap(other, store)
                         : aliasing_.may_share(other.operands[operand], store.operands[0]));
  }

  bool interferes(const Op& other, const Recurrence& recurrence) {
    const Op& store = *recurrence.store;
    if (&other == &store || other.is_pure() || other.is(Kind::If) || other.is_loop() || other.is(Kind::Custom) ||
        llvm::is_contained(llvm::make_first_range(recurrence.loads), &other))
      return false;
    // A check that throws may be what keeps the first loads in bounds.
    if (!other.is(Kind::Load) && ir::written_address(other) == nullptr) return !other.is(Kind::Local);
    if (recurrence.stays && is_neighbour(other, store)) return false;
    if (other.is(Kind::Copy) && recurrence.stays && may_touch(other, 1, store)) return true;
    return (recurrence.stays || !other.is(Kind::Load)) && may_touch(other, 0, store);
  }

  analysis::Aliasing aliasing_;
  const analysis::PointsTo& points_to_;
};

class Carrier : public Cloner {
 public:
  Carrier(Builder& builder, const Recurrences& recurrences) : Cloner(builder), recurrences_(recurrences) {}

 private:
  void visit(const Op& op) override {
    if (Value* value = carried_.lookup(&op)) return bind(op.result(), value);
    if (postponed_.contains(&op)) return;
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
        if (each.stays) postponed_.insert(each.store);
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
    llvm::ArrayRef<Value*> last = llvm::ArrayRef(results).drop_front(op.results.size());
    for (const Recurrence& each : found->second) {
      if (each.stays) b_.when(runs, [&] { b_.store(address_before(op, each, 0), last.front()); });
      last = last.drop_front(each.order);
    }
  }

  Value* address_before(const Op& loop, const Recurrence& each, std::int64_t back) {
    const Polynomial bytes =
        each.address.slope * (Polynomial::of(loop.operands[0]) - Polynomial(back)) + each.address.rest;
    return b_.offset((*this)[root_of(each.store->operands[0])],
                     bytes.build(b_, [&](Value* factor) { return (*this)[factor]; }), 1);
  }

  // Where the loop does not run, the pointer may be null, and nothing can be added to that.
  Value* element_before(const Op& loop, const Recurrence& each, std::int64_t back, Value* runs) {
    const Type type = each.store->operands[1]->type;
    return b_
        .branch(
            runs, [&] { return Values{b_.load(type, address_before(loop, each, back))}; },
            [&] { return Values{b_.zero(type)}; })
        .front();
  }

  const Recurrences& recurrences_;
  llvm::DenseMap<const Op*, Value*> carried_;
  llvm::DenseSet<const Op*> postponed_;
};

}  // namespace

bool replace_scalars(Program& program, Function& function, const analysis::PointsTo& points_to) {
  const Function original = function;
  Finder finder(original, points_to);
  Recurrences recurrences;
  walk_forward(original.body(), [&](const Op& loop) {
    if (!loop.is(Kind::For) || loop.attributes.descending || loop.attributes.team) return;
    for (const Op* op : loop.body().ops)
      if (const auto found = op->is(Kind::Store) ? finder.find(loop, *op) : std::nullopt)
        recurrences[&loop].push_back(*found);
  });
  if (!recurrences.empty()) rewrite<Carrier>(program, function, /*hoist=*/false, recurrences);
  return !recurrences.empty();
}

}  // namespace ebb::transform
