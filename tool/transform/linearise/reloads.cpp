#include "transform/linearise/reloads.h"

#include "analysis/loops/reuse.h"

namespace ebb::transform {
namespace {

using namespace ir;

using Convert = llvm::function_ref<Value*(Value*)>;

// From where the load is being copied.
unsigned depth_before(const Builder& b, const Op& nest, const Op& load) {
  return b.depth() - (load.parent->depth - nest.parent->depth);
}

/// Fills a table, by running a nest's steps over its axes alone.
class Tabulator : public Cloner {
 public:
  Tabulator(Builder& builder, const analysis::Table& table, const Cloner& primal)
      : Cloner(builder), table_(table), primal_(primal), type_(table.steps.back()->result()->type) {}

  /// From within the nest. Gives the address of the current iteration's entry.
  Value* run(Convert convert) {
    {
      const Builder::At before_nest(b_, depth_before(b_, *table_.loops.back(), *table_.steps.back()));
      Value* runs = b_.boolean(true);
      for (const Op* loop : table_.loops)
        runs = b_.binary(Kind::And, runs, b_.compare(Kind::Lt, lower(*loop), upper(*loop)));
      Value* bytes = b_.select(runs, b_.index(type_.size()), b_.index(0));
      for (const Op* axis : table_.axes) bytes = b_.mul(bytes, b_.trip_count(lower(*axis), upper(*axis)));
      entries_ = b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = type_.size()})->result();
      entries_->name = "table";
      b_.when(runs, [&] { fill(table_.axes, convert); });
    }
    return entry(primal_);
  }

 private:
  Value* lower(const Op& loop) const { return primal_[loop.operands[0]]; }
  Value* upper(const Op& loop) const { return primal_[loop.operands[1]]; }

  Value* entry(const Cloner& indices) {
    Value* position = b_.index(0);
    for (const Op* axis : llvm::reverse(table_.axes))
      position = b_.add(b_.mul(position, b_.sub(upper(*axis), lower(*axis))),
                        b_.sub(indices[axis->loop_index()], lower(*axis)));
    return b_.offset(entries_, position, type_.size());
  }

  void fill(llvm::ArrayRef<const Op*> axes, Convert convert) {
    if (!axes.empty()) {
      b_.counted(lower(*axes.back()), upper(*axes.back()), {}, [&](llvm::ArrayRef<Value*> index) {
        bind(axes.back()->loop_index(), index.front());
        fill(axes.drop_back(), convert);
        return Values{};
      });
      return;
    }
    for (const Op* step : table_.steps) {
      for (const Value* operand : step->operands)
        if (!is_bound(operand)) bind(operand, primal_[operand]);
      visit(*step);
    }
    b_.store(entry(*this), convert((*this)[table_.steps.back()->result()]), {.tape = true});
  }

  const analysis::Table& table_;
  const Cloner& primal_;
  Type type_;
  Value* entries_ = nullptr;
};

Value* copy_span(Builder& b, const Op& load, const Cloner& primal, const analysis::Reuse& reuse) {
  const auto map = [&](Value* value) { return primal[value]; };
  const Polynomial stride(reuse.stride);
  const unsigned size = load.result()->type.size();
  Value* root = root_of(load.operands[0]);
  Value* copy = nullptr;
  {
    const Builder::At before_nest(b, depth_before(b, *reuse.outer.back(), load));
    const Polynomial span = (reuse.upper - reuse.lower - Polynomial(1)) * stride + Polynomial(size);
    Value* bytes = b.select(reuse.is_read(b, map), span.build(b, map), b.index(0));
    copy = b.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = size})->result();
    if (!root->name.empty()) copy->name = b.program().intern("saved_" + root->name.ltrim('_'));
    Value* first = b.offset(primal[root], (reuse.rest + reuse.lower * stride).build(b, map), 1);
    b.append(Kind::Copy, {}, {copy, first, bytes}, {.tape = true});
  }
  return b.offset(copy, (Polynomial::of(reuse.inner->loop_index()) - reuse.lower).build(b, map), reuse.stride);
}

Value* snapshot_address(Builder& b, const Op& load, const Cloner& primal, const analysis::Availability& availability,
                        Mode mode) {
  const auto is_steady = [&](const Op& read, const Op& loop) {
    return !analysis::is_joint(loop.body(), mode) && !availability.changes_in(read, loop);
  };
  const auto reuse = analysis::find_reuse(load, [&](const Op& loop) { return is_steady(load, loop); });
  const auto table = analysis::find_table(load, is_steady);
  if (table && (!reuse || table->loops.size() > reuse->outer.size() + 1))
    return Tabulator(b, *table, primal).run([](Value* value) { return value; });
  return reuse ? copy_span(b, load, primal, *reuse) : nullptr;
}

}  // namespace

Value* tabulate_shadows(Builder& builder, const Op& load, const Cloner& primal,
                        const analysis::Availability& availability, Convert look_up) {
  const auto table =
      analysis::find_table(load, [&](const Op& read, const Op& loop) { return !availability.changes_in(read, loop); });
  return table ? builder.load(kPointer, Tabulator(builder, *table, primal).run(look_up), {.tape = true}) : nullptr;
}

Value* mark_reloadable(Builder& builder, const Op& load, const Cloner& primal,
                       const analysis::Availability& availability, Mode mode) {
  Values operands{primal[load.result()]};
  Attributes attributes = load.attributes;
  if (operands.front()->is_constant() || attributes.is_volatile) return operands.front();
  if (availability.survives(load)) {
    operands.append(primal[load.operands]);
  } else if (Value* address = snapshot_address(builder, load, primal, availability, mode)) {
    operands.push_back(address);
    attributes = {.tape = true};
  } else {
    return operands.front();
  }
  return builder.make(Kind::Reloadable, load.result()->type, operands, attributes);
}

}  // namespace ebb::transform
