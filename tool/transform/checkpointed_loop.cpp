// The two sweeps of a loop that runs in blocks. The tape is used as a stack: each block's checkpoint stays, and its
// records are overwritten by the next block's checkpoint.
#include "analysis/scratch.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/sweeps.h"

namespace ebb::transform {

using namespace ir;

namespace {

// The keys of a checkpoint's own fields. Those of the carried values and of the state's copies are those values.
constexpr char kPrevious = 0;
constexpr char kBegin = 0;
constexpr char kMark = 0;

}  // namespace

Value* ForwardSweep::size_of_state(const Value* object) {
  return analysis::size_of_object(*object->op).build(b_, [&](Value* factor) { return (*this)[factor]; });
}

void ForwardSweep::checkpointed(const Op& op, const Checkpoints& checkpoints) {
  b_.program().remark(op,
                      "it takes checkpoints, and runs each block of steps again in the reverse sweep, if its tape "
                      "would outgrow the cache");
  Value* lower = (*this)[op.operands[0]];
  Value* upper = (*this)[op.operands[1]];
  Value* state_bytes = b_.index(0);
  for (const Value* object : checkpoints.state) state_bytes = b_.add(state_bytes, size_of_state(object));
  Value* step_bytes = checkpoints.tape_per_step.build(b_, [&](Value* factor) { return (*this)[factor]; });

  // Carries the block's number, its first step, the last checkpoint, the mark above that, the block's tape, and the
  // rest.
  Values initial{b_.index(0), lower, b_.zero(kPointer), b_.append(Kind::TapeMark, {kPointer}, {})->result(),
                 b_.zero(kPointer)};
  const std::size_t own = initial.size();
  Record record;
  initial.append((*this)[linear_part(op.initial(), false)]);
  const Values results = b_.loop(initial, [&](llvm::ArrayRef<Value*> given) {
    for (auto [value, name] : llvm::zip(given, std::array{"block", "begin", "checkpoint", "mark", "tape"}))
      value->name = name;
    Value* begin = given[1];
    Value* end = b_.compute_in_runtime("end_of_block($0, $1, $2, $3, $4, $5)", kIndex,
                                       {given[0], begin, lower, upper, state_bytes, step_bytes});
    end->name = "end";
    Value* again = b_.compare(Kind::Lt, end, upper);
    b_.call_runtime("sweep.rewind($0)", std::nullopt, {given[3]});

    Residuals saved{{&kPrevious, given[2]}, {&kBegin, begin}, {&kMark, given[3]}};
    for (auto [key, value] : llvm::zip_equal(linear_part(op.carried(), false), given.drop_front(own)))
      saved.push_back({key, value});
    for (const Value* object : checkpoints.state) {
      // The last block is never run again.
      Value* bytes = b_.select(again, size_of_state(object), b_.index(0));
      saved.push_back({object, b_.append(Kind::TapeAllocate, {kPointer}, {bytes})->result()});
      b_.append(Kind::Copy, {}, {saved.back().value, (*this)[object], bytes}, {.tape = true});
    }
    record = Record(saved);
    Value* checkpoint = record.save(b_, saved);
    Value* mark = b_.append(Kind::TapeMark, {kPointer}, {})->result();
    const Steps steps = run_steps(op, begin, end, given.drop_front(own));
    Values next{again, b_.add(given[0], b_.index(1)), end, checkpoint, mark, steps.tape};
    next.append(steps.results);
    return next;
  });
  bind_results(op, llvm::ArrayRef(results).drop_front(own));
  context_.checkpoints[&op] = {checkpoints, record, results[2], results[3], results[4]};
}

ForwardSweep::Steps ForwardSweep::run_steps(const Op& op, Value* begin, Value* end, llvm::ArrayRef<Value*> initial) {
  const llvm::SaveAndRestore rewound(is_rewound_, true);
  Steps steps = counted(op, begin, end, initial);
  if (steps.tape == nullptr) steps.tape = b_.zero(kPointer);
  return steps;
}

Values ReverseSweep::checkpointed(const Op& op, llvm::ArrayRef<Value*> outer, llvm::ArrayRef<Value*> state) {
  const Transposition::LastBlock last = context_.checkpoints.lookup(&op);

  Value* upper = primal(op.operands[1]);
  // Carries the block's checkpoint, the mark above that, the block's end, whether it is the last, and the adjoints.
  Values initial{last.checkpoint, last.mark, upper, b_.boolean(true)};
  const std::size_t own = initial.size();
  llvm::append_range(initial, state);
  const Values results = b_.loop(initial, [&](llvm::ArrayRef<Value*> given) {
    for (auto [value, name] : llvm::zip(given, std::array{"checkpoint", "mark", "end", "is_last"})) value->name = name;
    llvm::DenseMap<const void*, Value*> saved;
    for (const Residual& residual : last.record.restore(b_, given[0])) saved[residual.key] = residual.value;
    const auto replay = [&] {
      for (const Value* object : last.plan.state)
        b_.append(Kind::Copy, {}, {primal(object), saved[object], joint_->size_of_state(object)});
      b_.call_runtime("sweep.rewind($0)", std::nullopt, {given[1]});
      const Values carried =
          llvm::map_to_vector<4>(linear_part(op.carried(), false), [&](const Value* key) { return saved[key]; });
      return Values{joint_->run_steps(op, saved[&kBegin], given[2], carried).tape};
    };
    Value* tape = b_.branch(given[3], [&] { return Values{last.tape}; }, replay).front();
    Values next{b_.cast(saved[&kPrevious], kBool), saved[&kPrevious], saved[&kMark], saved[&kBegin], b_.boolean(false)};
    next.append(counted(op, {saved[&kBegin], given[2], tape}, outer, given.drop_front(own)));
    return next;
  });
  return Values(llvm::ArrayRef(results).drop_front(own));
}

}  // namespace ebb::transform
