#include "transform/tune/batch_calls.h"

#include "analysis/vectors/vector_costs.h"
#include "ir/cloner.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kBatch = 128;
constexpr std::size_t kMostBuffersForACall = 4;
constexpr std::size_t kLargestBody = 1500;

bool is_worth_batching(const Op& op) {
  return op.is(Kind::Call) && op.is_pure() && analysis::vector_function(op, true) &&
         !mathematics_of(op).is_exact_in_lanes;
}

class Plan {
 public:
  Plan(const Op& loop, const analysis::Uses& uses, analysis::Aliasing& aliasing) : loop_(loop), uses_(uses) {
    ahead.insert(loop.loop_index());
    for (const Op* op : loop.body().ops) {
      const bool is_steady =
          op->is_pure() || (op->is(Kind::Load) && !op->attributes.is_volatile && !aliasing.may_clobber(loop, *op));
      if (is_steady && llvm::all_of(op->operands, [&](const Value* operand) { return is_ahead(operand); }))
        ahead.insert(op->result());
      if (!is_worth_batching(*op)) continue;
      if (ahead.contains(op->result()))
        early.push_back(op->result());
      else if (loop.attributes.regroupable)
        try_to_delay(*op);
    }
  }

  bool is_ahead(const Value* value) const { return ahead.contains(value) || !loop_.body().encloses(value); }

  llvm::DenseSet<const Value*> ahead;  ///< What can be computed for any iteration, at any time.
  Values early;                        ///< The calls among them.

  /// What goes after the batch.
  struct Late {
    llvm::DenseSet<const Op*> ops;
    llvm::SetVector<unsigned> sums;  ///< Among the carried values.
    llvm::SetVector<Value*> inputs;  ///< From the rest of the loop.
  };
  Late late;

 private:
  void try_to_delay(const Op& call) {
    Late wider = late;
    if (!add(call, wider)) return;
    wider.inputs.clear();
    for (const Op* op : loop_.body().ops) {
      if (!wider.ops.contains(op)) continue;
      for (Value* operand : op->operands) {
        const bool is_own = wider.ops.contains(operand->op) ||
                            llvm::any_of(wider.sums, [&](unsigned i) { return loop_.carried()[i] == operand; });
        if (!is_own && !is_ahead(operand)) wider.inputs.insert(operand);
      }
    }
    const auto is_floating = [](const Value* input) { return input->type.is_floating() && !input->type.linear; };
    const auto calls =
        static_cast<std::size_t>(llvm::count_if(wider.ops, [](const Op* op) { return is_worth_batching(*op); }));
    if (llvm::all_of(wider.inputs, is_floating) && wider.inputs.size() <= kMostBuffersForACall * calls)
      late = std::move(wider);
  }

  // Adds the operation and all that follows from it. Fails if that is more than sums and the tape.
  bool add(const Op& op, Late& found) const {
    if (op.parent != &loop_.body() || !(op.is_pure() || (op.is(Kind::Store) && op.attributes.tape))) return false;
    if (!found.ops.insert(&op).second) return true;
    return llvm::all_of(op.results, [&](const Value* result) { return add_uses(result, found); });
  }

  bool add_uses(const Value* value, Late& found) const {
    return llvm::all_of(uses_.of(value), [&](const analysis::Uses::Use& use) {
      if (use.block == nullptr) return add(*use.op, found);
      if (use.block != &loop_.body()) return false;
      const Value* sum = loop_.carried()[use.index];
      return !found.sums.insert(use.index) ||
             (analysis::is_running_sum(loop_, use.index, sum, uses_) && add_uses(sum, found));
    });
  }

  const Op& loop_;
  const analysis::Uses& uses_;
};

/// Builds the three loops of a batch.
class Batch : public Cloner {
 public:
  Batch(Builder& builder, const Op& loop, const Plan& plan, const Cloner& outer)
      : Cloner(builder), loop_(loop), plan_(plan) {
    const Values free = free_values(loop.body());
    bind(free, outer[free]);
    for (const Value* value : llvm::concat<Value* const>(plan.early, plan.late.inputs))
      buffers_[value] = b_.local(kBatch * value->type.size(), value->type.size());
  }

  Values run(Value* begin, Value* end, Values carried) {
    begin_ = begin;
    const auto stage = [&](llvm::ArrayRef<unsigned> advanced, const Attributes& attributes,
                           llvm::function_ref<void()> body) {
      const auto pick = [&](llvm::ArrayRef<Value*> all) {
        return llvm::map_to_vector<4>(advanced, [&](unsigned i) { return all[i]; });
      };
      const auto iteration = [&](llvm::ArrayRef<Value*> given) {
        bind(loop_.loop_index(), given.front());
        bind(pick(loop_.carried()), given.drop_front());
        body();
        return (*this)[pick(loop_.next())];
      };
      b_.site = loop_.site;
      for (auto [i, result] : llvm::zip_equal(advanced, b_.counted(begin, end, pick(carried), iteration, attributes)))
        carried[i] = result;
    };
    const auto is_recurrent = [&](unsigned i) { return !plan_.late.sums.contains(i); };
    stage({}, {}, [&] { before(); });
    stage(llvm::filter_to_vector(llvm::seq<unsigned>(carried.size()), is_recurrent), loop_.attributes,
          [&] { within(); });
    stage(plan_.late.sums.getArrayRef(), {.regroupable = true}, [&] { after(); });
    return carried;
  }

 private:
  Value* element(const Value* value) {
    return b_.offset(buffers_.lookup(value), b_.sub((*this)[loop_.loop_index()], begin_), value->type.size());
  }

  // What is not needed is left for the removal of dead code.
  void copy(llvm::function_ref<bool(const Op&)> is_wanted, llvm::ArrayRef<Value*> buffered) {
    for (const Op* op : loop_.body().ops) {
      b_.site = op->site;
      if (!is_wanted(*op)) continue;
      if (!op->results.empty() && llvm::is_contained(buffered, op->result()))
        bind(op->result(), b_.load(op->result()->type, element(op->result())));
      else
        visit(*op);
    }
  }

  bool is_ahead(const Op& op) const { return !op.results.empty() && plan_.ahead.contains(op.result()); }

  void save(llvm::ArrayRef<Value*> values) {
    for (const Value* value : values) b_.store(element(value), (*this)[value]);
  }

  void before() {
    copy([&](const Op& op) { return is_ahead(op); }, {});
    save(plan_.early);
  }

  void within() {
    copy([&](const Op& op) { return !plan_.late.ops.contains(&op); }, plan_.early);
    save(plan_.late.inputs.getArrayRef());
  }

  void after() {
    for (const Value* input : plan_.late.inputs) bind(input, b_.load(input->type, element(input)));
    copy([&](const Op& op) { return is_ahead(op) || plan_.late.ops.contains(&op); }, plan_.early);
  }

  const Op& loop_;
  const Plan& plan_;
  llvm::DenseMap<const Value*, Value*> buffers_;
  Value* begin_ = nullptr;
};

class Batcher : public Cloner {
 public:
  Batcher(Builder& builder, const Function& function, bool& changed)
      : Cloner(builder), uses_(function.body()), aliasing_(function.body()), changed_(changed) {}

 private:
  void visit(const Op& op) override {
    // What is left over by a loop in lanes is too little to matter.
    const llvm::SaveAndRestore nested(is_minor_, is_minor_ || op.attributes.as_written);
    const auto is_obstacle = [](const Op& inner) { return inner.may_throw() || inner.is(Kind::TapeRewind); };
    if (!op.is(Kind::For) || is_minor_ || op.attributes.team ||
        llvm::none_of(op.body().ops, [](const Op* inner) { return is_worth_batching(*inner); }) ||
        contains(op.body(), is_obstacle) || contains(op.body(), [](const Op& inner) { return inner.is_loop(); }) ||
        size_of(op.body()) > kLargestBody)
      return Cloner::visit(op);
    const Plan plan(op, uses_, aliasing_);
    if (plan.early.empty() && plan.late.ops.empty()) return Cloner::visit(op);

    changed_ = true;
    b_.program().remark(op, "its mathematical functions are called in batches");
    Batch batch(b_, op, plan, *this);
    Value* lower = (*this)[op.operands[0]];
    Value* upper = (*this)[op.operands[1]];
    Value* batches = b_.binary(Kind::Div, b_.add(b_.trip_count(lower, upper), b_.index(kBatch - 1)), b_.index(kBatch));
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      given.front()->name = "batch";
      Value* begin = b_.add(lower, b_.mul(given.front(), b_.index(kBatch)));
      Value* full = b_.add(begin, b_.index(kBatch));
      return batch.run(begin, b_.select(b_.compare(Kind::Lt, full, upper), full, upper), Values(given.drop_front()));
    };
    bind(op.results,
         b_.counted(b_.index(0), batches, (*this)[op.initial()], body, {.descending = op.attributes.descending}));
  }

  analysis::Uses uses_;
  analysis::Aliasing aliasing_;
  bool& changed_;
  bool is_minor_ = false;
};

}  // namespace

bool batch_calls(Program& program, Function& function) {
  const Function original = function;
  bool changed = false;
  if (contains(original.body(), is_worth_batching))
    rewrite<Batcher>(program, function, /*hoist=*/true, original, changed);
  return changed;
}

}  // namespace ebb::transform
