#include "transform/reshape/fuse_sweeps.h"

#include "ir/cloner.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Fusion;

class Fuser : public Cloner {
 public:
  Fuser(Builder& builder, const analysis::FusionPlan& plan, const analysis::Activity& activity)
      : Cloner(builder), plan_(plan), activity_(activity) {}

 private:
  void visit(const Op& op) override {
    if (&op == plan_.result_store()) {
      const Values operands = (*this)[op.operands];
      b_.store(operands[0], detach(operands[1]), op.attributes);
      b_.append(Kind::Contribute, {}, operands);
      return;
    }
    const Fusion* fusion = is_unfused_ ? nullptr : plan_.find(op);
    if (fusion == nullptr) return Cloner::visit(op);

    Values results = fusion->deferred ? deferred(op, *fusion) : fused(op, *fusion);
    for (auto [result, start, original] : llvm::zip_equal(results, fusion->starts, op.results)) {
      if (!fusion->deferred && activity_.is_active(original)) result = detach(result);
      if (start != nullptr) result = with_tangent_of(result, (*this)[start]);
    }
    bind(op.results, results);
  }

  Value* detach(Value* value) { return b_.make(Kind::Detach, value->type, {value}); }

  // The value, with the other's tangent added to its own.
  Value* with_tangent_of(Value* value, Value* other) {
    if (other->is_constant()) return value;
    Value* cotangent = b_.open({value->type})->arguments.front();
    Block* pullback = b_.close({cotangent, cotangent});
    return b_.append(Kind::Custom, {value->type}, {value, value, other}, {}, {pullback})->result();
  }

  Values fused(const Op& op, const Fusion& fusion, bool in_reverse = false) {
    depths_[&op] = b_.depth();
    Op marked = op;
    marked.attributes.fused = true;
    marked.attributes.deferred = in_reverse;
    const auto run = [&](const Block& block, llvm::ArrayRef<Value*> arguments) {
      Values yields = clone_block(block, arguments);
      if (b_.block().diverges()) return yields;
      for (auto [yield, result] : llvm::zip(llvm::reverse(yields), llvm::reverse(op.results))) {
        if (!activity_.is_active(result)) continue;
        contribute(result, yield);
        yield = detach(yield);
      }
      return yields;
    };
    if (op.is(Kind::If)) {
      const auto starts = llvm::filter_to_vector<4>(fusion.starts, [](const Value* start) { return start != nullptr; });
      const Values outside = (*this)[starts];
      for (const Value* start : starts) bind(start, detach((*this)[start]));
      Values results = rebuild_branch(marked, [&](const Block& arm) { return run(arm, {}); });
      bind(starts, outside);
      return results;
    }
    Values initial = (*this)[op.initial()];
    for (auto [value, start] : llvm::zip_equal(initial, fusion.starts))
      if (start != nullptr) value = detach(value);
    return rebuild_loop(marked, initial, [&](llvm::ArrayRef<Value*> arguments) {
      return with_scratch(fusion, [&] { return run(op.body(), arguments); });
    });
  }

  // The first run gives the values. The second adds each sum's terms to a cell, whose tangent the sum then takes.
  Values deferred(const Op& op, const Fusion& fusion) {
    Op first_run = op;
    first_run.attributes.fused = true;
    const auto plain = [&](llvm::ArrayRef<Value*> arguments) {
      const llvm::SaveAndRestore unfused(is_unfused_, true);
      return with_scratch(fusion, [&] { return clone_block(op.body(), arguments); });
    };
    Values results = rebuild_loop(first_run, (*this)[op.initial()], plain);
    for (const Value* result : op.results) {
      if (!activity_.is_active(result)) continue;
      Value* cell = cells_[result] = b_.local(result->type.size(), result->type.size());
      b_.store(cell, b_.zero(result->type));
    }
    fused(op, fusion, /*in_reverse=*/true);
    for (auto [value, result] : llvm::zip_equal(results, op.results))
      if (activity_.is_active(result)) value = with_tangent_of(detach(value), b_.load(result->type, cells_[result]));
    return results;
  }

  Values with_scratch(const Fusion& fusion, llvm::function_ref<Values()> body) {
    const Values addresses = addresses_in(fusion.scratch);
    const Values outside = (*this)[addresses];
    Values own;
    for (const Value* root : fusion.scratch) {
      Value* bytes = analysis::size_of_object(*root->op).build(b_, [&](Value* factor) { return (*this)[factor]; });
      own.push_back(b_.allocate(Intrinsic::AllocateOnTape, {bytes}, {.tape = true}));
      if (llvm::is_contained(fusion.zeroed, root)) b_.append(Kind::Fill, {}, {own.back(), b_.zero(kInt), bytes});
    }
    bind(fusion.scratch, own);
    for (const Value* address : llvm::drop_begin(addresses, own.size())) Cloner::visit(*address->op);
    Values yields = body();
    if (!b_.block().diverges())
      for (Value* object : own) b_.free(Intrinsic::LeaveOnTape, {object}, {.tape = true});
    bind(addresses, outside);
    return yields;
  }

  /// The objects, and the addresses in them that have been computed so far.
  Values addresses_in(llvm::ArrayRef<Value*> roots) const {
    Values addresses(roots);
    for (const Value* root : roots)
      for (const analysis::Uses::Use& use : plan_.uses().of(root))
        if (use.op->is(Kind::Offset) && is_bound(use.op->result()) && b_.in_scope((*this)[use.op->result()]))
          addresses.push_back(use.op->result());
    return addresses;
  }

  /// Adds a term of `value` to the result: repeats for the term what the program does to the value on its way there.
  void contribute(const Value* value, Value* term) {
    if (Value* cell = cells_.lookup(value)) return (void)b_.append(Kind::Contribute, {}, {cell, term});
    const Op& origin = *value->op;
    llvm::DenseMap<const Value*, Value*> terms{{value, term}};
    const auto add = [&](const Value* to, Value* more) {
      Value*& sum = terms[to];
      sum = sum != nullptr ? b_.add(sum, more) : more;
    };
    for (const Op* op : llvm::make_range(llvm::find(origin.parent->ops, &origin), origin.parent->ops.end())) {
      for (const Value* result : op->results) {
        Value* own = terms.lookup(result);
        llvm::SmallPtrSet<const Value*, 2> continued;
        for (const analysis::Uses::Use& use :
             own != nullptr ? plan_.uses().of(result) : llvm::ArrayRef<analysis::Uses::Use>()) {
          if (!plan_.is_active(use)) continue;
          if (use.op == plan_.result_store()) {
            b_.append(Kind::Contribute, {}, {(*this)[use.op->operands[0]], own});
          } else if (use.block == origin.parent) {
            contribute(use.op->results[use.index + use.op->results.size() - use.block->yields.size()], own);
          } else if (const Value* next = plan_.continued_by(use, result)) {
            if (continued.insert(next).second) add(next, own);
          } else {
            add(use.op->result(), through(*use.op, use.index, own, origin));
          }
        }
      }
    }
  }

  Value* through(const Op& op, unsigned index, Value* term, const Op& origin) {
    const auto factor = [&](unsigned i) { return detach(early(op.operands[i], origin)); };
    switch (op.kind) {
      case Kind::Sub: return index == 0 ? term : b_.neg(term);
      case Kind::Neg: return b_.neg(term);
      case Kind::Cast: return b_.cast(term, op.result()->type);
      case Kind::Mul: return b_.mul(term, factor(1 - index));
      case Kind::Div: return b_.binary(Kind::Div, term, factor(1));
      case Kind::Select:
        return b_.select(factor(0), index == 1 ? term : b_.zero(term->type), index == 2 ? term : b_.zero(term->type));
      default: return term;
    }
  }

  /// A value that the program computes after `origin`, computed before it.
  Value* early(const Value* value, const Op& origin) {
    const auto& ops = origin.parent->ops;
    if (value->op == nullptr || value->block != origin.parent || llvm::find(ops, value->op) < llvm::find(ops, &origin))
      return (*this)[value];
    const Op& op = *value->op;
    if (op.is(Kind::Custom)) return early(op.operands[0], origin);
    const Values operands =
        llvm::map_to_vector<4>(op.operands, [&](const Value* operand) { return early(operand, origin); });
    const Builder::At before(b_, depths_.lookup(&origin));
    return op.is(Kind::Load) ? b_.load(value->type, operands[0], op.attributes)
                             : b_.make(op.kind, value->type, operands, op.attributes);
  }

  const analysis::FusionPlan& plan_;
  const analysis::Activity& activity_;
  llvm::DenseMap<const Value*, Value*> cells_;
  llvm::DenseMap<const Op*, unsigned> depths_;  ///< Of the block in which each fused operation is being built.
  bool is_unfused_ = false;
};

}  // namespace

void fuse_sweeps(Module& module, const analysis::FusionPlan& plan, const analysis::Activity& activity) {
  rewrite<Fuser>(module.program(), module.entry(), /*hoist=*/false, plan, activity);
}

}  // namespace ebb::transform
