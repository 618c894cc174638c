// All the threads pass each point of a block that has a barrier in it. A further barrier there rules out some of the
// orders in which they might run, but allows no new one. So a phase may end wherever that is convenient.
#include "transform/prepare/phases.h"

#include "analysis/loops/teams.h"
#include "ir/cloner.h"
#include "ir/module.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kCacheLine = 64;

bool has_barrier(const Op& op) { return (op.is(Kind::If) || op.is_loop()) && is_or_contains(op, is_barrier); }

// But for the way to an abort.
bool only_reads(const Op& op) {
  return !is_or_contains(op, [&](const Op& inner) {
    const bool reads = inner.is_pure() || (inner.is(Kind::Load) && !inner.attributes.is_volatile);
    return !reads && !inner.is(Kind::If) && !inner.is_loop() && (&inner == &op || !inner.parent->diverges());
  });
}

bool is_harmless(const Op& op) { return op.is_pure() && !may_trap(op); }

bool is_address_in_thread(const Op& op) { return op.is(Kind::Address) && !op.is_pure(); }

// What is not inlined may have a barrier of its own.
bool may_wait(const Op& op) {
  if (!op.is(Kind::Call) || op.is_pure()) return false;
  return op.attributes.callee->has_body() || writes_of(op) == Writes::Anything;
}

Values inputs_of(const Op& op) {
  Values inputs = op.operands;
  for (const Block* block : op.blocks) inputs.append(free_values(*block));
  return inputs;
}

/// Takes an operation from the front, or all of a critical section.
llvm::ArrayRef<Op*> take_step(llvm::ArrayRef<Op*>& ops) {
  std::size_t length = 0;
  int open = 0;
  do {
    open += ops[length]->calls(Intrinsic::BeginCritical) ? 1 : ops[length]->calls(Intrinsic::EndCritical) ? -1 : 0;
  } while (++length < ops.size() && open > 0);
  return std::exchange(ops, ops.drop_front(length)).take_front(length);
}

/// The values that may differ from one thread to another.
class Divergence {
 public:
  explicit Divergence(const Block& work) {
    varying_.insert(work.arguments.front());
    for (std::size_t known = 0; std::exchange(known, varying_.size()) != varying_.size();) visit(work);
  }

  bool varies(const Value* value) const { return varying_.contains(value); }
  bool varies(llvm::ArrayRef<Value*> values) const {
    return llvm::any_of(values, [&](const Value* value) { return varies(value); });
  }
  /// Whether one thread can do it for all.
  bool is_uniform(const Op& op) const { return only_reads(op) && !varies(inputs_of(op)); }

 private:
  void visit(const Block& block) {
    for (llvm::ArrayRef<Op*> rest = block.ops; !rest.empty();) {
      const llvm::ArrayRef<Op*> step = take_step(rest);
      if (has_barrier(*step.front())) {
        for_each_passed_within(*step.front(), [&](const Value* from, const Value* to) {
          if (varies(from)) varying_.insert(to);
        });
        for (const Block* nested : step.front()->blocks) visit(*nested);
        continue;
      }
      for (const Op* op : step)
        if (!is_uniform(*op) || (step.size() > 1 && !is_harmless(*op)))
          varying_.insert(op->results.begin(), op->results.end());
    }
  }

  llvm::DenseSet<const Value*> varying_;
};

/// Memory with a part for each share.
struct PerShare {
  Value* first;
  Value* stride;
  bool is_the_value;  ///< The address of the part is what varies. Otherwise the part holds it.

  Value* part(Builder& b, Value* share) const { return b.offset(first, b.mul(share, stride), 1); }
};
using Arrays = llvm::DenseMap<const Value*, PerShare>;

/// Builds one share of one phase.
class Share : public Cloner {
 public:
  Share(Builder& builder, const Cloner& team, const Divergence& divergence, const Arrays& arrays, const Block& work,
        Value* index)
      : Cloner(builder), team_(team), divergence_(divergence), arrays_(arrays), index_(index) {
    bind(work.arguments.front(), index);
  }

  /// Pure operations are done in each phase that needs them, and so is finding a thread's own variable.
  Value* obtain(const Value* value) {
    if (is_bound(value)) return (*this)[value];
    if (!divergence_.varies(value)) {
      bind(value, team_[value]);
    } else if (const auto array = arrays_.find(value); array != arrays_.end()) {
      Value* part = array->second.part(b_, index_);
      bind(value, array->second.is_the_value ? part : b_.load(value->type, part));
    } else {
      run(*value->op);
    }
    return (*this)[value];
  }

  void run(const Op& op) {
    for (const Value* input : inputs_of(op)) obtain(input);
    b_.site = op.site;
    visit(op);
  }

 private:
  void visit(const Op& op) override {
    if (!synchronises(op)) return Cloner::visit(op);
    b_.call(op.attributes.callee->intrinsic, (*this)[op.operands]);
  }

  const Cloner& team_;
  const Divergence& divergence_;
  const Arrays& arrays_;
  Value* index_;
};

class Phases : public Cloner {
 public:
  Phases(Builder& builder, const Block& work, Value* shares)
      : Cloner(builder), work_(work), shares_(shares), divergence_(work) {}

  void run(llvm::ArrayRef<Value*> arguments) {
    bind(llvm::ArrayRef(work_.arguments).drop_front(), arguments);
    split(work_, {}, {});
  }

 private:
  /// An array that lasts until the end of the block that is being split.
  struct Owned {
    Value* cleanup;
    std::function<void()> free;
  };

  PerShare allocate(Value* stride, unsigned alignment, bool is_the_value) {
    const bool is_aligned = alignment > alignof(std::max_align_t);
    Values operands{b_.mul(shares_, stride)};
    if (is_aligned) operands.push_back(b_.index(alignment));
    Value* first = operands.front() =
        b_.allocate({is_aligned ? Intrinsic::NewAligned : Intrinsic::New, {std::string()}}, operands);
    const auto free = [this, is_aligned, operands] {
      b_.free({is_aligned ? Intrinsic::DeleteAligned : Intrinsic::Delete, {std::string()}}, operands);
    };
    b_.open();
    free();
    Block* cleanup = b_.close();
    owned_.push_back({b_.append(Kind::OnUnwind, {kBool}, {}, {}, {cleanup})->result(), free});
    return {first, stride, is_the_value};
  }

  // The arrays that no later phase reads go as dead code.
  void make_room_for(const Value* value) {
    arrays_[value] = allocate(b_.index(value->type.size()), value->type.size(), false);
    arrays_[value].first->name = value->name;
  }

  // An object of the same size in each thread is a part of one array, so that no phase need load its address.
  bool place_in_array(const Op& op) {
    const auto frees = [&](const Op* other) { return other->is(Kind::Free) && other->operands[0] == op.result(); };
    const bool is_plain_allocation =
        op.is(Kind::Allocate) &&
        llvm::is_contained({Intrinsic::New, Intrinsic::Malloc}, op.attributes.callee->intrinsic.id) &&
        !divergence_.varies(op.operands) && llvm::any_of(op.parent->ops, frees);
    if (!op.is(Kind::Local) && !is_plain_allocation) return false;
    const std::int64_t unit = std::max<std::int64_t>(kCacheLine, op.attributes.alignment);
    Value* bytes = op.is(Kind::Local) ? b_.index(op.attributes.size) : (*this)[op.operands[0]];
    Value* units = b_.binary(Kind::Div, b_.add(bytes, b_.index(unit - 1)), b_.index(unit));
    arrays_[op.result()] = allocate(b_.mul(units, b_.index(unit)), op.attributes.alignment, true);
    arrays_[op.result()].first->name = op.result()->name;
    return true;
  }

  /// Builds a phase of what is pending. At its end, each value of `from` is put in the array of one of `to`.
  void end_phase(Values from = {}, Values to = {}) {
    if (pending_.empty() && from.empty()) return;
    const std::vector<const Op*> ops = std::exchange(pending_, {});
    for (const Op* op : ops) {
      b_.site = op->site;
      from.append(op->results);
      to.append(op->results);
      for (const Value* result : op->results) make_room_for(result);
    }
    // Its shares could only take turns, so they need threads only if they could tell.
    const bool is_critical = !ops.empty() && ops.front()->calls(Intrinsic::BeginCritical);
    const auto needs_thread = [&](const Op* op) { return !is_critical || analysis::may_observe_thread(*op); };
    const bool is_team = llvm::any_of(ops, needs_thread) || contains(work_, is_address_in_thread);
    const auto body = [&](llvm::ArrayRef<Value*> index) {
      Share share(b_, *this, divergence_, arrays_, work_, index.front());
      for (const Op* op : ops) share.run(*op);
      if (b_.block().diverges()) return Values{};
      const Values values = llvm::map_to_vector<4>(from, [&](const Value* value) { return share.obtain(value); });
      for (auto [value, target] : llvm::zip_equal(values, to))
        b_.store(arrays_.lookup(target).part(b_, index.front()), value);
      return Values{};
    };
    b_.counted(b_.index(0), shares_, {}, body, {.team = is_team});
  }

  /// Ends the phase, and hands the values on: those that vary in the arrays of `to`, and the rest as the result.
  Values pass_on(llvm::ArrayRef<Value*> values, llvm::ArrayRef<Value*> to) {
    Values uniform;
    Values sources;
    Values targets;
    for (auto [value, target] : llvm::zip_equal(values, to)) {
      (divergence_.varies(target) ? sources : uniform).push_back(value);
      if (divergence_.varies(target)) targets.push_back(target);
    }
    end_phase(sources, targets);
    return (*this)[uniform];
  }

  /// What steers the threads to a barrier must be the same in all of them.
  Value* agreed(const Value* value) {
    if (!divergence_.varies(value)) return (*this)[value];
    end_phase();
    const auto in = [&](Value* share) { return Share(b_, *this, divergence_, arrays_, work_, share).obtain(value); };
    Value* first = in(b_.index(0));
    b_.counted(b_.index(1), shares_, {}, [&](llvm::ArrayRef<Value*> share) {
      b_.call(Intrinsic::RequireAgreement, {b_.compare(Kind::Eq, in(share.front()), first)});
      return Values{};
    });
    return first;
  }

  Values uniform_part(llvm::ArrayRef<Value*> values) const {
    return llvm::filter_to_vector<4>(values, [&](const Value* value) { return !divergence_.varies(value); });
  }

  void branch(const Op& op) {
    Value* condition = agreed(op.operands[0]);
    end_phase();
    for (const Value* result : op.results)
      if (divergence_.varies(result)) make_room_for(result);
    const auto arm = [&](const Block& block) { return split(block, block.yields, op.results); };
    b_.site = op.site;
    bind(uniform_part(op.results),
         b_.branch(condition, [&] { return arm(*op.blocks[0]); }, [&] { return arm(*op.blocks[1]); }));
  }

  void loop(const Op& op) {
    for (auto [carried, result] : llvm::zip_equal(op.carried(), op.results)) {
      if (!divergence_.varies(carried)) continue;
      make_room_for(carried);
      arrays_.try_emplace(result, arrays_.lookup(carried));
    }
    const Values initial = pass_on(op.initial(), op.carried());
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      bind(uniform_part(op.body().arguments), given);
      return split(op.body(), op.next(), op.carried(), op.is(Kind::Loop) ? op.body().yields.front() : nullptr);
    };
    Values bounds;
    for (const Value* bound : llvm::ArrayRef(op.operands).drop_back(op.initial().size()))
      bounds.push_back(agreed(bound));
    b_.site = op.site;
    bind(uniform_part(op.results),
         op.is(Kind::Loop) ? b_.loop(initial, body) : b_.counted(bounds[0], bounds[1], initial, body, op.attributes));
  }

  // Deals with what belongs in no phase. No exception may leave a parallel region, so that includes cleanups.
  bool is_placed_elsewhere(const Op& op) {
    b_.site = op.site;
    if (op.is(Kind::Free)) return arrays_.lookup(op.operands[0]).is_the_value;
    return op.is(Kind::OnUnwind) || op.is(Kind::Dismiss) || place_in_array(op);
  }

  void place(const Op& op) {
    if (is_placed_elsewhere(op)) return;
    if (is_barrier(op)) return end_phase();
    if (has_barrier(op)) return op.is(Kind::If) ? branch(op) : loop(op);
    if (divergence_.is_uniform(op)) {
      if (!is_harmless(op) && !llvm::all_of(pending_, [](const Op* other) { return only_reads(*other); })) end_phase();
      b_.site = op.site;
      return Cloner::visit(op);
    }
    if (op.is_pure() || is_address_in_thread(op)) return;
    if (may_wait(op)) end_phase();
    pending_.push_back(&op);
    if (may_wait(op)) end_phase();
  }

  /// Gives whether to go round `again`, if that is asked, and then the uniform ones of `yields`.
  Values split(const Block& block, llvm::ArrayRef<Value*> yields, llvm::ArrayRef<Value*> to,
               const Value* again = nullptr) {
    const std::vector<Owned> outer = std::exchange(owned_, {});
    for (llvm::ArrayRef<Op*> rest = block.ops; !rest.empty();) {
      const llvm::ArrayRef<Op*> step = take_step(rest);
      if (step.size() == 1) {
        place(*step.front());
        continue;
      }
      end_phase();
      for (const Op* op : step)
        if (is_harmless(*op))
          place(*op);
        else if (!is_placed_elsewhere(*op))
          pending_.push_back(op);
      end_phase();
    }
    Values results;
    if (again != nullptr) results.push_back(agreed(again));
    results.append(pass_on(yields, to));
    for (const Owned& array : llvm::reverse(owned_)) {
      b_.append(Kind::Dismiss, {}, {array.cleanup});
      array.free();
    }
    owned_ = outer;
    return results;
  }

  const Block& work_;
  Value* shares_;
  Divergence divergence_;
  Arrays arrays_;
  std::vector<Owned> owned_;
  std::vector<const Op*> pending_;
};

}  // namespace

void build_phases(Builder& builder, const Block& work, Value* shares, llvm::ArrayRef<Value*> arguments) {
  Phases(builder, work, shares).run(arguments);
}

}  // namespace ebb::transform
