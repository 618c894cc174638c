// The two sweeps of a loop that may take checkpoints. Each is a loop over chunks of steps, which the runtime's class
// Steps chooses; the emitter hands it the body of the forward one, to be run again as need be.
#include "ir/polynomial.h"
#include "transform/transpose/sweeps.h"

namespace ebb::transform {

using namespace ir;

namespace {

// For a cell that the runtime makes, or a pointer to a record.
constexpr std::int64_t kSmallRecord = 32;

// At least the bytes of tape that one run of the block takes, if that is known before the loop.
std::optional<Polynomial> tape_of(const Block& block, const Op& loop, const TapePlan& plan) {
  Polynomial bytes;
  const auto add_saved = [&](llvm::ArrayRef<Value*> values) {
    for (const Value* value : values)
      if (plan.is_saved(value)) bytes = bytes + Polynomial(value->type.size());
  };
  add_saved(block.arguments);
  for (const Op* op : block.ops) {
    add_saved(op->results);
    if (op->is(Kind::TapeAllocate) || op->is(Kind::ShadowAllocate)) bytes = bytes + Polynomial::of(op->operands[0]);
    if (op->is(Kind::Loop) || op->is(Kind::Recorded) || op->attributes.linearised) return std::nullopt;
    if (!op->blocks.empty() || (op->is(Kind::Call) && !op->is_pure())) bytes = bytes + Polynomial(kSmallRecord);
    if (!op->is(Kind::If) && !op->is(Kind::For)) continue;
    const Polynomial trips =
        op->is(Kind::For) ? Polynomial::of(op->operands[1]) - Polynomial::of(op->operands[0]) : Polynomial(1);
    for (const Block* nested : op->blocks) {
      const auto inner = tape_of(*nested, loop, plan);
      if (!inner) return std::nullopt;
      bytes = bytes + trips * *inner;
    }
  }
  return bytes.varies_in(loop.body()) ? std::nullopt : std::optional(bytes);
}

}  // namespace

void ForwardSweep::checkpointed(const Op& op) {
  const bool is_counted = op.is(Kind::For);
  const auto known = tape_of(op.body(), op, context_.plan);
  Value* step_bytes =
      known ? (*known + Polynomial(8)).build(b_, [&](Value* factor) { return (*this)[factor]; }) : b_.index(0);
  Value* upper = is_counted ? (*this)[op.operands[1]] : b_.index(INT64_MAX);
  Value* steps = b_.call(Intrinsic::StartSteps, {is_counted ? (*this)[op.operands[0]] : b_.index(0), upper, step_bytes,
                                                 b_.integer(kInt, op.attributes.size)});
  steps->name = "steps";

  const auto chunk = [&](llvm::ArrayRef<Value*> carried) {
    Value* begin = b_.call(Intrinsic::ChunkBegin, {steps});
    Value* end = b_.call(Intrinsic::ChunkEnd, {steps});
    begin->name = "begin";
    end->name = "end";
    Steps done =
        is_counted ? counted(op, begin, end, carried, {.as_written = true}) : uncounted(op, carried, begin, end);
    b_.site = op.site;
    Value* reached = is_counted ? end : done.results.pop_back_val();
    Value* again = is_counted ? b_.compare(Kind::Lt, end, upper) : done.results.pop_back_val();
    b_.call(Intrinsic::FinishChunk, {steps, done.tape != nullptr ? done.tape : b_.zero(kPointer), reached});
    done.results.insert(done.results.begin(), again);
    return done.results;
  };
  bind_results(op, b_.loop((*this)[linear_part(op.initial(), false)], chunk, {.checkpointed = true}));
  residuals_->push_back({&op, steps});
}

Values ReverseSweep::checkpointed(const Op& op, llvm::ArrayRef<Value*> outer, llvm::ArrayRef<Value*> state) {
  Value* steps = restored_.lookup(&op);
  Values initial(state);
  initial.push_back(b_.zero(kPointer));
  Values results = b_.loop(initial, [&](llvm::ArrayRef<Value*> given) {
    Value* chunk = b_.call(Intrinsic::ChunkBefore, {steps, given.back()});
    chunk->name = given.back()->name = "chunk";
    const auto field = [&](Type type, std::int64_t number, llvm::StringRef name) {
      Value* value = b_.load(type, b_.offset(chunk, 8 * number), {.tape = true});
      value->name = name;
      return value;
    };
    const Range range{field(kIndex, 1, "begin"), field(kIndex, 2, "end"), field(kPointer, 0, "tape")};
    Values next{b_.compare(Kind::Lt, op.is(Kind::For) ? primal(op.operands[0]) : b_.index(0), range.lower)};
    next.append(op.is(Kind::For) ? counted(op, range, outer, given.drop_back())
                                 : uncounted(op, range.tape, outer, given.drop_back()));
    next.push_back(chunk);
    return next;
  });
  b_.site = op.site;
  b_.call(Intrinsic::FinishReverse, {steps});
  results.pop_back();
  return results;
}

}  // namespace ebb::transform
