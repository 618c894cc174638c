#include "transform/tune/loop_vectoriser.h"

#include "analysis/vectors/neighbours.h"
#include "analysis/vectors/vector_costs.h"
#include "compatibility.h"
#include "ir/access_check.h"
#include "ir/module.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/tune/vector_calls.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::LaneAddress;
using analysis::Stencil;
using Order = analysis::VectorPlan::Order;

constexpr unsigned kVectorAlignment = 64;
constexpr std::size_t kLightArm = 4;

class LoopVectoriser : public Cloner {
 public:
  LoopVectoriser(Builder& builder, const analysis::VectorPlan& plan, unsigned parts, const Cloner& outer,
                 bool vector_math)
      : Cloner(builder),
        plan_(plan),
        loop_(plan.loop()),
        parts_(parts),
        vector_math_(vector_math),
        stencils_(find_stencils(plan)) {
    for (const Value* value : loop_.operands) bind_outer(value, outer);
    for (const Value* value : free_values(loop_.body())) bind_outer(value, outer);
  }

  Values run(ScalarLoop rest) {
    lanes_ = b_.call({Intrinsic::LaneCount, {wide(kIndex)}}, {});
    lanes_->name = "width";
    Value* lower = (*this)[loop_.operands[0]];
    Value* upper = (*this)[loop_.operands[1]];
    Value* groups = b_.binary(Kind::Div, b_.trip_count(lower, upper), lanes_);
    groups = b_.select(b_.binary(Kind::And, are_apart(), are_finite()), groups, b_.index(0));
    Value* covered = b_.mul(groups, lanes_);
    const bool descends = plan_.order() == Order::Downwards;
    Value* border = b_.widen(descends ? b_.sub(upper, covered) : b_.add(lower, covered));
    const auto in_vectors = [&](const Values& sums) {
      const auto run = [&] { return iterate(descends ? border : lower, groups, border, sums); };
      b_.site = loop_.site;
      return b_.branch(b_.compare(Kind::Lt, b_.index(0), groups), run, [&] { return sums; });
    };
    const Values initial = (*this)[loop_.initial()];
    if (plan_.order() == Order::Delayed) return in_vectors(rest(border, upper, initial));
    return descends ? rest(lower, border, in_vectors(initial)) : rest(border, upper, in_vectors(initial));
  }

 private:
  void bind_outer(const Value* value, const Cloner& outer) {
    if (value->is_constant() || is_bound(value)) return;
    bind(value, outer[value]);
    // Polynomials look through these.
    if (value->op != nullptr && value->op->is_pure() && !value->type.is_floating())
      for (const Value* operand : value->op->operands) bind_outer(operand, outer);
  }

  Type wide(Type type) const { return (type.is_pointer() ? kIndex : type).in_lanes(plan_.unit(), parts_); }
  Value* spread(Value* value) { return value->type.lanes != 0 ? value : b_.cast(value, wide(value->type)); }
  Value* in_lanes(const Value* value) { return spread((*this)[value]); }
  Value* like(const Value* model, Value* value) { return plan_.is_varying(model) ? spread(value) : value; }
  Value* build(const Polynomial& uniform) {
    return uniform.build(b_, [&](Value* factor) { return (*this)[factor]; });
  }
  Value* are_apart() {
    Value* all = b_.boolean(true);
    for (const auto& [write, other] : plan_.checks()) {
      Values ends;
      for (const Op* access : {write, other}) {
        const LaneAddress address = plan_.address(access->operands[0]);
        ends.append({b_.cast((*this)[address.root], kIndex),
                     build(address.uniform + address.slope * Polynomial::of(loop_.operands[0])),
                     build(address.uniform + address.slope * (Polynomial::of(loop_.operands[1]) - Polynomial(1))),
                     b_.index(ir::accessed_type(*access).size())});
      }
      all = b_.binary(Kind::And, all, b_.call(Intrinsic::AreApart, ends));
    }
    return all;
  }

  // Partials that never change are tested once, and then need no guards. The scalar loop has them.
  Value* are_finite() {
    Value* all = b_.boolean(true);
    walk_forward(loop_.body(), [&](const Op& op) {
      if (op.is(Kind::Scale) && !op.attributes.unguarded && !loop_.body().encloses(op.operands[1]) &&
          finite_.insert(op.operands[1]).second)
        all = b_.binary(Kind::And, all, b_.call(Intrinsic::IsFinite, {(*this)[op.operands[1]]}));
    });
    return all;
  }

  Values iterate(Value* lower, Value* groups, Value* next_index, const Values& initial) {
    Values zeros;
    const std::size_t count = loop_.carried().size();
    const std::size_t totals = count * analysis::totals_for(loop_);
    for (std::size_t i = 0; i < totals; ++i) zeros.push_back(b_.zero(wide(loop_.carried()[i % count]->type)));
    for (const Stencil& stencil : stencils_) zeros.append(stencil.reach, b_.zero(wide(stencil.type)));
    const Values last =
        b_.counted(b_.index(0), groups, zeros,
                   [&](llvm::ArrayRef<Value*> given) {
                     given.front()->name = "group";
                     first_index_ = b_.widen(b_.add(lower, b_.mul(consume_front(given), lanes_)));
                     Value* mark = b_.append(Kind::TapeMark, {kPointer}, {})->result();
                     Values arguments{b_.add(spread(first_index_), b_.call(Intrinsic::LaneNumbers, {}, wide(kIndex)))};
                     llvm::append_range(arguments, given.take_front(count));
                     Values next(given.slice(count, totals - count));
                     next.append(clone_block(loop_.body(), arguments));
                     b_.site = loop_.site;
                     given = given.drop_front(totals);
                     for (const Stencil& stencil : stencils_) add_stencil(stencil, given, next);
                     b_.append(Kind::TapeRewind, {}, {mark});
                     return next;
                   },
                   {.descending = plan_.order() == Order::Downwards, .as_written = true});

    Values sums(llvm::ArrayRef(last).take_front(count));
    for (std::size_t i = count; i < totals; ++i) sums[i % count] = b_.add(sums[i % count], last[i]);
    for (auto [sum, start] : llvm::zip_equal(sums, initial))
      sum = b_.add(start, b_.call(Intrinsic::SumOfLanes, {sum}, start->type));
    llvm::ArrayRef<Value*> rest = llvm::ArrayRef(last).drop_front(totals);
    // What the last lane owes to the elements beyond it.
    for (const Stencil& stencil : stencils_)
      for (std::int64_t along = stencil.reach; along > 0; --along)
        b_.append(Kind::Accumulate, {},
                  {element(stencil, b_.add(next_index, b_.index(along - 1))),
                   b_.call(Intrinsic::LastLane, {consume_front(rest)}, stencil.type)});
    return sums;
  }

  Value* element(const Stencil& stencil, Value* index) {
    return b_.offset(b_.offset((*this)[stencil.root], build(stencil.start), 1), index, stencil.type.size());
  }

  void add_stencil(const Stencil& stencil, llvm::ArrayRef<Value*>& previous, Values& next) {
    Value* total = nullptr;
    for (std::int64_t along = stencil.reach; along >= 0; --along) {
      for (const auto& [op, own] : stencil.terms)
        if (own == along)
          total = total != nullptr ? b_.add(total, in_lanes(op->operands[1])) : in_lanes(op->operands[1]);
      if (along == 0) break;
      next.push_back(total);
      total = b_.call(Intrinsic::ShiftIn, {consume_front(previous), total}, total->type);
    }
    b_.call(Intrinsic::AddLanes, {element(stencil, first_index_), total});
  }

  void visit(const Op& op) override {
    switch (op.kind) {
      case Kind::If: return branch(op);
      case Kind::For:
      case Kind::Loop: return loop(op);
      case Kind::Load: return bind(op.result(), load(op));
      case Kind::Store:
      case Kind::Accumulate: return write(op);
      case Kind::Local:
      case Kind::Allocate:
      case Kind::TapeAllocate:
      case Kind::ShadowAllocate: return bind(op.result(), allocate(op));
      case Kind::Copy:
      case Kind::Fill: {
        Values operands = (*this)[op.operands];
        operands.back() = b_.mul(operands.back(), lanes_);
        return (void)b_.append(op.kind, {}, operands, op.attributes);
      }
      case Kind::Offset: return bind(op.result(), base(plan_.address(op.result())));
      default:
        if (is_check(op)) return check(op);
        if (analysis::unites_lanes(op))
          return bind(op.result(), b_.call(Intrinsic::AnyLane, {narrowed_by(in_lanes(op.operands[0]))}));
        if (op.results.empty() || !plan_.is_varying(op.result())) return Cloner::visit(op);
        bind(op.result(), arithmetic(op));
    }
  }

  void check(const Op& op) {
    Values operands = (*this)[op.operands];
    if (plan_.is_private(op.operands[kCheckedRoot])) return;
    if (llvm::none_of(op.operands, [&](const Value* operand) { return plan_.is_varying(operand); }))
      return Cloner::visit(op);
    if (operands[kCheckedRoot]->type.is_pointer())
      operands[kCheckedRoot] = b_.make(Kind::Distance, kIndex, {operands[kCheckedRoot], b_.zero(kPointer)});
    for (Value*& operand : llvm::MutableArrayRef(operands).take_front(kCheckedBytes)) operand = spread(operand);
    operands[kCheckedCondition] = narrowed_by(operands[kCheckedCondition]);
    b_.call(*b_.program().intrinsic(op.attributes.callee->intrinsic, types_of(operands), {}), operands, op.attributes);
  }

  Value* arithmetic(const Op& op) {
    const Type type = wide(op.result()->type);
    Values operands = llvm::map_to_vector<4>(op.operands, [&](const Value* operand) { return in_lanes(operand); });
    if (op.is(Kind::Call)) {
      if (analysis::vector_function(op, vector_math_)) return call_vector_version(b_, op, operands);
      return b_.append(Kind::Call, {type}, operands, op.attributes)->result();
    }
    if (op.is(Kind::Shl) || op.is(Kind::Shr)) operands[1] = spread(b_.cast((*this)[op.operands[1]], op.result()->type));
    if (op.is(Kind::Select)) operands[0] = (*this)[op.operands[0]];
    // The test that showed an adjoint not to be zero may have been for other lanes.
    const bool stays_unguarded =
        op.operands.back()->is_constant() || (op.result()->type.linear && !plan_.is_varying(op.operands[0]));
    const bool is_unguarded =
        (op.attributes.unguarded && stays_unguarded) || (op.is(Kind::Scale) && finite_.contains(op.operands[1]));
    return b_.make(op.kind, type, operands, {.decides = op.attributes.decides, .unguarded = is_unguarded});
  }

  Value* allocate(const Op& op) {
    Values operands = op.is(Kind::Local) ? Values{b_.index(op.attributes.size)} : (*this)[op.operands];
    operands[0] = b_.mul(operands[0], lanes_);
    if (op.is(Kind::Allocate) || op.is(Kind::ShadowAllocate))
      return b_.append(op.kind, {kPointer}, operands, op.attributes)->result();
    return b_.append(Kind::TapeAllocate, {kPointer}, operands, {.alignment = kVectorAlignment})->result();
  }

  /// The address in the first lane, less the varying part.
  Value* base(const LaneAddress& address) {
    if (plan_.is_varying(address.root)) return b_.zero(kPointer);
    Value* bytes = address.is_private ? b_.mul(build(address.uniform), lanes_)
                                      : b_.add(build(address.uniform), b_.mul(build(address.slope), first_index_));
    return b_.offset((*this)[address.root], bytes, 1);
  }

  /// The operands that tell the runtime where each lane's element is, and which lanes have one.
  Values where(const LaneAddress& address, Type type, Value* mask) {
    Values operands{base(address)};
    if (address.is_contiguous(type) && mask == nullptr) return operands;
    if (address.is_backward(type) && mask == nullptr)
      return {b_.offset(operands.front(), b_.sub(b_.index(1), lanes_), type.size())};
    Value* stride = address.is_private ? b_.index(type.size()) : build(address.slope);
    operands.push_back(stride);
    for (const Polynomial::Term& term : address.varying.terms()) {
      if (operands.back() == stride)
        operands.back() = b_.mul(spread(stride), b_.call(Intrinsic::LaneNumbers, {}, wide(kIndex)));
      Value* product = spread(b_.mul(b_.index(term.coefficient), address.is_private ? lanes_ : b_.index(1)));
      for (const Value* factor : term.factors) product = b_.mul(product, b_.cast(in_lanes(factor), wide(kIndex)));
      operands.back() =
          stride->is_zero() && &term == address.varying.terms().begin() ? product : b_.add(operands.back(), product);
    }
    if (mask != nullptr) operands.push_back(mask);
    return operands;
  }

  /// From the order of the lanes to that of memory, or back.
  Value* in_order(const LaneAddress& address, Type type, Value* mask, Value* value) {
    return address.is_backward(type) && mask == nullptr ? b_.call(Intrinsic::Reversed, {value}, value->type) : value;
  }

  Value* read(const LaneAddress& address, Type type, Value* mask) {
    // All of a private vector can be read, whichever lanes are running.
    if (address.is_private && address.is_contiguous(type)) mask = nullptr;
    return in_order(address, type, mask, b_.call(Intrinsic::LoadLanes, where(address, type, mask), wide(type)));
  }

  Value* load(const Op& op) {
    const Type type = op.result()->type.is_pointer() ? kIndex : op.result()->type;
    if (!plan_.is_varying(op.result())) return clone(op).front();
    if (const auto reuse = plan_.packed(op))
      return b_.call(Intrinsic::LoadLanes, {packed_element(op, *reuse)}, wide(type));
    const auto unconditional = [&] {
      const LaneAddress address = plan_.address(op.operands[0]);
      return Values{address.is_uniform() ? spread(b_.load(type, base(address), op.attributes))
                                         : read(address, type, mask_)};
    };
    return op.operands.size() == 1 ? unconditional().front()
                                   : under((*this)[op.operands[1]], {b_.zero(wide(type))}, unconditional).front();
  }

  Value* packed_element(const Op& op, const analysis::Reuse& reuse) {
    const Type type = op.result()->type;
    Value* root = root_of(op.operands[0]);
    const auto element = [&](Value* array, Value* index) {
      return b_.offset(array, b_.mul(b_.sub(index, build(reuse.lower)), lanes_), type.size());
    };
    const auto is_same = [&](const Packed& known) {
      return known.root == root && known.mask == mask_ && known.type == type && known.reuse.rest == reuse.rest &&
             known.reuse.stride == reuse.stride && known.reuse.lower == reuse.lower &&
             known.reuse.upper == reuse.upper && b_.in_scope(known.array);
    };
    std::optional<Builder::At> before_nest(std::in_place, b_, depths_.lookup(reuse.outer.back()));
    Value* is_read = reuse.is_read(b_, [&](Value* value) { return (*this)[value]; });
    auto known =
        llvm::find_if(packed_, [&](const Packed& other) { return is_same(other) && other.is_read == is_read; });
    if (known == packed_.end()) {
      Value* upper = b_.select(is_read, build(reuse.upper), build(reuse.lower));
      Value* bytes = b_.mul(b_.mul(b_.sub(upper, build(reuse.lower)), lanes_), b_.index(type.size()));
      Value* array = b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = kVectorAlignment})->result();
      array->name = "packed";
      Value* own_index = (*this)[reuse.inner->loop_index()];
      b_.counted(build(reuse.lower), upper, {},
                 [&](llvm::ArrayRef<Value*> index) {
                   bind(reuse.inner->loop_index(), index.front());
                   const LaneAddress address = plan_.address(
                       root, reuse.rest + Polynomial::of(reuse.inner->loop_index()) * Polynomial(reuse.stride));
                   b_.call(Intrinsic::StoreLanes, {element(array, index.front()), read(address, type, mask_)});
                   return Values{};
                 },
                 {.as_written = true});
      bind(reuse.inner->loop_index(), own_index);
      known = packed_.insert(known, {root, mask_, type, reuse, is_read, array});
    }
    before_nest.reset();
    return element(known->array, (*this)[reuse.inner->loop_index()]);
  }

  // They are all made in place of the last of them.
  bool add_interleaved(const Op& op) {
    const auto fields = mask_ == nullptr ? analysis::find_interleaving(plan_, op) : std::nullopt;
    if (!fields || &op != fields->last) return fields.has_value();
    Values operands{b_.offset(base(plan_.address(op.operands[0])), fields->by_offset.begin()->first)};
    for (const auto& [offset, member] : fields->by_offset) operands.push_back(in_lanes(member->operands[1]));
    b_.call(Intrinsic::AddInterleaved, operands);
    return true;
  }

  void write(const Op& op) {
    const bool adds = op.is(Kind::Accumulate);
    const Type type = op.operands[1]->type;
    const auto is_member = [&](const Stencil& stencil) {
      return llvm::is_contained(llvm::make_first_range(stencil.terms), &op);
    };
    if (type.is_pointer()) return Cloner::visit(op);
    if (llvm::any_of(stencils_, is_member) || (adds && add_interleaved(op))) return;
    const LaneAddress address = plan_.address(op.operands[0]);
    Value* value = in_lanes(op.operands[1]);
    // A value that is the same in all lanes is read back from the first.
    Value* mask = address.is_private && op.attributes.tape && !plan_.is_varying(op.operands[1]) ? nullptr : mask_;
    if (mask != nullptr && (address.is_uniform() || (address.is_private && address.is_contiguous(type)))) {
      value = b_.select(mask, value, adds ? b_.zero(value->type) : read(address, type, nullptr));
      mask = nullptr;
    }
    if (address.is_uniform())
      return (void)b_.append(Kind::Accumulate, {}, {base(address), b_.call(Intrinsic::SumOfLanes, {value}, type)},
                             op.attributes);
    Values operands = where(address, type, mask);
    operands.insert(operands.begin() + 1, in_order(address, type, mask, value));
    b_.call(adds ? Intrinsic::AddLanes : Intrinsic::StoreLanes, operands);
  }

  Value* narrowed_by(Value* condition) { return mask_ != nullptr ? b_.binary(Kind::And, mask_, condition) : condition; }

  /// Runs the arm if any lane needs it. Gives its results in those lanes, and `otherwise` in the rest.
  Values under(Value* condition, const Values& otherwise, llvm::function_ref<Values()> arm) {
    if (condition->type.lanes == 0) return b_.branch(condition, arm, [&] { return otherwise; });
    const llvm::SaveAndRestore narrowed(mask_, narrowed_by(condition));
    const auto blended = [&] {
      Values results = arm();
      // A private pointer is the same in all lanes that use it.
      for (auto [result, other] : llvm::zip_equal(results, otherwise))
        result = result->type.lanes != 0 ? b_.select(condition, result, other) : result->is_zero() ? other : result;
      return results;
    };
    return b_.branch(b_.call(Intrinsic::AnyLane, {mask_}), blended, [&] { return otherwise; });
  }

  Values arm(const Op& op, const Block& block) {
    Values yields = clone_block(block);
    for (auto [yield, result] : llvm::zip_equal(yields, op.results)) yield = like(result, yield);
    return yields;
  }

  void branch(const Op& op) {
    if (!plan_.is_varying(op.operands[0]))
      return bind(op.results, rebuild_branch(op, [&](const Block& block) { return arm(op, block); }));
    Value* condition = (*this)[op.operands[0]];
    if (analysis::is_shortcut(op)) {
      Value* is_needed = b_.call(Intrinsic::AnyLane, {condition});
      return bind(op.results,
                  b_.branch(is_needed, [&] { return arm(op, *op.blocks[0]); }, [&] { return arm(op, *op.blocks[1]); }));
    }
    const auto run = [&](unsigned i, const Values& otherwise) {
      return under(i == 0 ? condition : b_.make(Kind::Not, condition->type, {condition}), otherwise,
                   [&] { return arm(op, *op.blocks[i]); });
    };
    // An arm of a few harmless operations runs in all lanes, with no test.
    const auto is_light = [](const Block* block) {
      return block->ops.size() <= kLightArm && llvm::all_of(block->ops, [](const Op* nested) {
               return nested->is_pure() && !nested->is(Kind::Load) && !nested->is(Kind::Call) &&
                      !nested->is(Kind::Div) && !nested->is(Kind::Rem);
             });
    };
    const unsigned first = is_light(op.blocks[0]) ? 0 : 1;
    const Values zeros = llvm::map_to_vector<4>(op.results, [&](const Value* result) {
      return b_.zero(plan_.is_varying(result) ? wide(result->type) : result->type);
    });
    bind(op.results, run(1 - first, is_light(op.blocks[first]) ? arm(op, *op.blocks[first]) : run(first, zeros)));
  }

  void loop(const Op& op) {
    depths_[&op] = b_.depth();
    Values initial = (*this)[op.initial()];
    for (auto [value, carried] : llvm::zip_equal(initial, op.carried())) value = like(carried, value);
    Op copy = op;
    copy.attributes.as_written = op.is(Kind::For);
    bind(op.results, rebuild_loop(copy, initial, [&](llvm::ArrayRef<Value*> arguments) {
           Values yields = clone_block(op.body(), arguments);
           for (auto [yield, carried] : llvm::zip(llvm::reverse(yields), llvm::reverse(op.carried())))
             yield = like(carried, yield);
           return yields;
         }));
  }

  struct Packed {
    Value* root;
    Value* mask;
    Type type;
    analysis::Reuse reuse;
    Value* is_read;
    Value* array;
  };

  const analysis::VectorPlan& plan_;
  const Op& loop_;
  unsigned parts_;
  bool vector_math_;
  std::vector<Stencil> stencils_;
  Value* lanes_ = nullptr;        ///< How many there are.
  Value* first_index_ = nullptr;  ///< The loop's index in the first lane.
  Value* mask_ = nullptr;         ///< The lanes that are running, unless all are.
  std::vector<Packed> packed_;
  llvm::DenseSet<const Value*> finite_;
  llvm::DenseMap<const Op*, unsigned> depths_;  ///< Of the block in which each inner loop is being built.
};

}  // namespace

Values vectorise_loop(Builder& builder, const analysis::VectorPlan& plan, unsigned parts, const Cloner& outer,
                      bool vector_math, ScalarLoop rest) {
  return LoopVectoriser(builder, plan, parts, outer, vector_math).run(rest);
}

}  // namespace ebb::transform
