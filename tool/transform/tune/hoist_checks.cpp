#include "transform/tune/hoist_checks.h"

#include "ir/access_check.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

// A check is joined with one of this many before it.
constexpr std::size_t kFarthestJoin = 32;

struct Stride {
  Polynomial count;
  Polynomial bytes;
  friend bool operator==(const Stride&, const Stride&) = default;
};

/// A check's operands, in terms of the values of the original function.
struct Accesses {
  explicit Accesses(const Op& check)
      : op(&check),
        offset(Polynomial::of(check.operands[kCheckedOffset])),
        bytes(Polynomial::of(check.operands[kCheckedBytes])),
        conditions{{check.operands[kCheckedCondition], true}} {
    for (unsigned i = kCheckedStrides; i < kCheckContext; i += 2)
      if (!check.operands[i + 1]->is_zero())
        strides.push_back({Polynomial::of(check.operands[i]), Polynomial::of(check.operands[i + 1])});
  }

  Value* root() const { return op->operands[kCheckedRoot]; }
  llvm::ArrayRef<Value*> context() const { return llvm::ArrayRef(op->operands).drop_front(kCheckContext); }

  /// Becomes those of all the loop's iterations, if it can.
  bool leave(const Op& loop) {
    const auto is_inside = [&](const Value* value) { return loop.body().encloses(value); };
    const auto varies = [&](const Stride& s) {
      return s.count.varies_in(loop.body()) || s.bytes.varies_in(loop.body());
    };
    const auto has_inner_bound = [&](const Op* inner) {
      return is_inside(inner->operands[0]) || is_inside(inner->operands[1]);
    };
    const auto affine = offset.affine_in(loop);
    if (!affine || is_inside(root()) || llvm::any_of(context(), is_inside) || bytes.varies_in(loop.body()) ||
        llvm::any_of(strides, varies) || llvm::any_of(llvm::make_first_range(conditions), is_inside) ||
        llvm::any_of(loops, has_inner_bound))
      return false;
    const Polynomial count = Polynomial::of(loop.operands[1]) - Polynomial::of(loop.operands[0]);
    if (affine->slope == bytes)
      bytes = bytes * count;
    else if (affine->slope != Polynomial() && strides.size() == kMostStrides)
      return false;
    else if (affine->slope != Polynomial())
      strides.push_back({count, affine->slope});
    offset = affine->rest + affine->slope * Polynomial::of(loop.operands[0]);
    loops.push_back(&loop);
    return true;
  }

  /// Takes in the other's, if one check can stand for both. Only a check of bounds may cover a gap between them.
  bool join(const Accesses& other) {
    const auto gap = (other.offset - offset).as_constant();
    const auto longer = (other.bytes - bytes).as_constant();
    if (check_of(*op) != check_of(*other.op) || root() != other.root() || !gap || !longer ||
        context() != other.context() || conditions != other.conditions || loops != other.loops ||
        strides != other.strides)
      return false;
    // A length that is not a constant is at least that of one float.
    const std::int64_t reach = (*gap >= 0 ? bytes : other.bytes).as_constant().value_or(Type(Scalar::F32).size());
    if (check_of(*op) != Intrinsic::CheckBounds && std::abs(*gap) > reach) return false;
    const std::int64_t before = std::max<std::int64_t>(-*gap, 0);
    offset = offset - Polynomial(before);
    bytes = bytes + Polynomial(before + std::max<std::int64_t>(*gap + *longer, 0));
    return true;
  }

  const Op* op;
  Polynomial offset;
  Polynomial bytes;
  llvm::SmallVector<Stride, kMostStrides> strides;
  llvm::SmallVector<std::pair<Value*, bool>, 2> conditions;  ///< Each must have that value,
  llvm::SmallVector<const Op*, 2> loops;                     ///< and each of these must run.
};

class Hoister : public Cloner {
 public:
  Hoister(Builder& builder, const Block& body) : Cloner(builder) {
    walk(body, [&](const Op& op) {
      if (is_check(op)) place(op);
    });
  }

 private:
  struct Placed {
    const Op* before;
    Accesses accesses;
  };

  void place(const Op& check) {
    Placed best{&check, Accesses(check)};
    Accesses wider = best.accesses;
    for (const Block* block = check.parent; block->parent != nullptr; block = block->parent->parent) {
      const Op& owner = *block->parent;
      if (owner.is(Kind::If))
        wider.conditions.emplace_back(owner.operands[0], block == owner.blocks[0]);
      else if (owner.is(Kind::For) && wider.leave(owner))
        best = {&owner, wider};
      else
        break;
    }
    std::vector<Placed>& earlier = placed_[best.before->parent];
    for (Placed& other : llvm::reverse(llvm::MutableArrayRef(earlier).take_back(kFarthestJoin)))
      if (other.accesses.join(best.accesses)) return;
    anchors_[best.before].push_back(earlier.size());
    earlier.push_back(std::move(best));
  }

  void visit(const Op& op) override {
    for (const std::size_t i : anchors_.lookup(&op)) emit(placed_[op.parent][i].accesses);
    b_.site = op.site;
    if (!is_check(op)) Cloner::visit(op);
  }

  void emit(const Accesses& accesses) {
    const auto build = [&](const Polynomial& sum) {
      return sum.build(b_, [&](Value* factor) { return (*this)[factor]; });
    };
    b_.site = accesses.op->site;
    Value* is_made = b_.boolean(true);
    for (const auto& [condition, holds] : accesses.conditions)
      is_made = b_.binary(Kind::And, is_made, holds ? (*this)[condition] : b_.logical_not((*this)[condition]));
    for (const Op* loop : accesses.loops)
      is_made =
          b_.binary(Kind::And, is_made, b_.compare(Kind::Lt, (*this)[loop->operands[0]], (*this)[loop->operands[1]]));
    // A pointer that has turned out to be to the function's own object has all of memory for its bounds.
    if (is_made->is_zero() ||
        (check_of(*accesses.op) == Intrinsic::CheckBounds && (*this)[accesses.context()[1]]->equals(-1)))
      return;
    Values operands{(*this)[accesses.root()], build(accesses.offset), is_made, build(accesses.bytes)};
    for (const Stride& stride : accesses.strides) operands.append({build(stride.count), build(stride.bytes)});
    while (operands.size() < kCheckContext) operands.append({b_.index(1), b_.index(0)});
    operands.append((*this)[accesses.context()]);
    b_.call(*accesses.op->attributes.callee, operands, accesses.op->attributes);
  }

  llvm::DenseMap<const Block*, std::vector<Placed>> placed_;
  llvm::DenseMap<const Op*, llvm::SmallVector<std::size_t, 2>> anchors_;  ///< The places of those that go before each.
};

}  // namespace

void hoist_checks(Program& program, Function& function) {
  const Function original = function;
  if (contains(original.body(), is_check)) rewrite<Hoister>(program, function, /*hoist=*/false, original.body());
}

}  // namespace ebb::transform
