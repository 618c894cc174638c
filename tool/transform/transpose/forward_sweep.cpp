#include "analysis/memory/availability.h"
#include "compatibility.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/transpose/saved_names.h"
#include "transform/transpose/sweeps.h"

namespace ebb::transform {

using namespace ir;

namespace {

// A branch that saves more than this gets a record of its own, so that it costs a pointer when it is not taken.
constexpr std::int64_t kMostBytesPassedOut = 16;
// So that no vector load straddles two cache lines without need.
constexpr unsigned kObjectAlignment = 64;

bool is_on_tape(const Block* block, Mode mode) {
  for (; !analysis::is_joint(*block, mode); block = block->parent->parent)
    if (block->parent == nullptr || block->parent->is_loop()) return true;
  return false;
}

}  // namespace

Values ForwardSweep::forward(const Block& block, llvm::ArrayRef<Value*> arguments, Residuals& residuals) {
  Residuals* outer = std::exchange(residuals_, &residuals);
  // Tangents have no place going forward.
  Values all;
  for (const Value* argument : block.arguments)
    all.push_back(argument->type.linear ? b_.zero(argument->type) : consume_front(arguments));
  const Values yields = clone_block(block, all);
  const auto save = [&](llvm::ArrayRef<Value*> values) {
    for (Value* value : values)
      if (context_.plan.is_saved(value))
        residuals.push_back({value, is_bound(value) ? (*this)[value] : b_.zero(value->type), value});
  };
  save(block.arguments);
  for (const Op* op : block.ops) save(op->results);
  residuals_ = outer;
  return linear_part(yields, false);
}

Values ForwardSweep::joint(const Block& block, llvm::ArrayRef<Value*> arguments) {
  const auto outer = std::exchange(deferred_, {});
  Residuals residuals;
  if (block.parent == nullptr) reverse_.read_seeds(block, arguments);
  const Values yields = forward(block, arguments, residuals);
  if (!b_.block().diverges()) {
    reverse_.restore(residuals);
    reverse_.reverse(block);
    for (const auto& [op, token] : deferred_) {
      b_.site = op->site;
      if (token != nullptr) b_.append(Kind::Dismiss, {}, {token});
      clone(*op);
    }
  }
  deferred_ = outer;
  return yields;
}

bool ForwardSweep::defer(const Op& op) {
  const bool releases = releases_shadow(op);
  if (!(op.is(Kind::Free) || releases) || !analysis::is_joint(*op.parent, context_.mode)) return false;
  Value* token = nullptr;
  if (!releases) {
    b_.open();
    clone(op);
    Block* cleanup = b_.close();
    token = b_.append(Kind::OnUnwind, {kBool}, {}, {}, {cleanup})->result();
  }
  deferred_.emplace_back(&op, token);
  return true;
}

// Where the tape is rewound, the code may run during the reverse sweep, when the pool's free buffers are not zero.
bool ForwardSweep::place_on_tape(const Op& op) {
  if (op.is(Kind::Free) || releases_shadow(op)) return context_.on_tape.contains(op.operands[0]);
  const auto releases = [&](const Op* other) { return releases_shadow(*other) && other->operands[0] == op.result(); };
  const bool is_pooled = (op.is(Kind::Allocate) && op.attributes.pooled) ||
                         (op.is(Kind::ShadowAllocate) && llvm::any_of(op.parent->ops, releases));
  if (!(is_pooled && is_rewound_) && !(op.is(Kind::Allocate) && op.attributes.tape)) return false;
  context_.on_tape.insert(op.result());
  Value* bytes = (*this)[op.operands[0]];
  const Attributes attributes{.alignment = kObjectAlignment, .kept = op.attributes.kept};
  bind(op.result(), b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, attributes)->result());
  if (is_pooled)
    b_.append(Kind::Fill, {}, {(*this)[op.result()], b_.zero(kInt), bytes}, {.shadow = op.is(Kind::ShadowAllocate)});
  return true;
}

void ForwardSweep::visit(const Op& op) {
  for (const Value* result : linear_part(op.results)) bind(result, b_.zero(result->type));
  if (place_on_tape(op)) return;
  if (op.attributes.deferred)
    return bind(op.results,
                llvm::map_to_vector<4>(op.results, [&](const Value* result) { return b_.zero(result->type); }));
  if (defer(op)) return;
  if (op.is(Kind::Reloadable)) return bind(op.result(), (*this)[op.operands[0]]);
  if (op.is(Kind::ShadowLocal)) {
    if (analysis::is_joint(*op.parent, context_.mode)) reverse_.declare_shadow(op);
    return bind(op.result(), b_.zero(kPointer));
  }
  if (op.is(Kind::ShadowAllocate) || op.is(Kind::OnUnwind)) return Cloner::visit(op);
  if (op.attributes.fused) return fused(op);
  if (op.is(Kind::If)) return branch(op);
  if (op.is_loop()) return loop(op);
  if (op.attributes.linearised) return call(op);
  if (!is_linear(op)) Cloner::visit(op);
}

void ForwardSweep::call(const Op& op) {
  const Values results =
      b_.call(*context_.sweeps_of(*op.attributes.callee).forward, (*this)[linear_part(op.operands, false)]);
  bind_results(op, llvm::ArrayRef(results).drop_back());
  results.back()->name = "record";
  residuals_->push_back({&op, results.back()});
}

void ForwardSweep::branch(const Op& op) {
  Value* condition = (*this)[op.operands[0]];
  const bool on_tape = is_on_tape(op.parent, context_.mode);
  std::array<Block*, 2> arms{};
  std::array<Residuals, 2> passed;
  for (const unsigned i : {0U, 1U}) {
    b_.open_arm(condition, i == 0);
    const Values yields = forward(*op.blocks[i], {}, passed[i]);
    if (b_.block().diverges()) {
      for (Residual& residual : passed[i]) residual.value = b_.zero(residual.value->type);
    } else if (const Record record(passed[i]); on_tape && record.size() > kMostBytesPassedOut) {
      passed[i] = {{op.blocks[i], record.save(b_, passed[i])}};
      context_.records[op.blocks[i]] = record;
    }
    arms[i] = b_.close(yields);
  }
  for (const unsigned i : {0U, 1U}) {
    for (const Residual& residual : passed[i]) {
      arms[i]->yields.push_back(residual.value);
      // Either arm may give anything for what only the other saves.
      arms[1 - i]->yields.push_back(b_.zero(residual.value->type));
    }
  }
  b_.site = op.site;
  const Values joined = b_.join(condition, arms[0], arms[1], {.rare = op.attributes.rare});
  llvm::ArrayRef<Value*> results = joined;
  passed[0].append(passed[1]);
  for (const Residual& residual : llvm::reverse(passed[0])) {
    Value* value = consume_back(results);
    if (!value->is_constant() && value->name.empty()) value->name = residual.value->name;
    residuals_->push_back({residual.key, value, residual.original});
  }
  bind_results(op, results);
}

void ForwardSweep::explain(const Op& loop, llvm::ArrayRef<Residual> saved, const Record& record) {
  if (!context_.plan.needs_reversing(loop)) return;
  b_.program().remark(
      loop, saved.empty()
                ? "it saves nothing"
                : llvm::formatv("it saves {0} bytes an iteration: {1}", record.size(), list_saved(saved)).str());
}

void ForwardSweep::loop(const Op& op) {
  if (op.attributes.checkpointed && context_.plan.needs_reversing(op)) return checkpointed(op);
  // The threads of a team cannot share a pool of shadows.
  const llvm::SaveAndRestore rewound(is_rewound_, is_rewound_ || op.attributes.parallel);
  const Values initial = (*this)[linear_part(op.initial(), false)];
  const Steps steps = op.is(Kind::For)
                          ? counted(op, (*this)[op.operands[0]], (*this)[op.operands[1]], initial, op.attributes)
                          : uncounted(op, initial);
  bind_results(op, steps.results);
  if (steps.tape != nullptr) residuals_->push_back({&op, steps.tape});
}

ForwardSweep::Steps ForwardSweep::counted(const Op& op, Value* lower, Value* upper, llvm::ArrayRef<Value*> initial,
                                          const Attributes& attributes) {
  Value* tape = nullptr;
  const bool is_innermost =
      !contains(op.body(), [](const Op& nested) { return nested.is_loop() || nested.attributes.linearised; });
  const auto iteration = [&](llvm::ArrayRef<Value*> arguments) {
    Residuals saved;
    const Values yields = forward(op.body(), arguments, saved);
    const Record record(saved, /*columns=*/is_innermost);
    context_.records[&op.body()] = record;
    explain(op, saved, record);
    if (record.empty()) return yields;
    b_.site = op.site;
    Value* count = nullptr;
    {
      const Builder::At before_loop(b_, b_.depth() - 1);
      count = b_.trip_count(lower, upper);
      tape = record.allocate(b_, count);
    }
    if (!b_.block().diverges()) record.write(b_, {tape, b_.sub(arguments.front(), lower), count}, saved);
    return yields;
  };
  const Values results = b_.counted(lower, upper, initial, iteration, attributes);
  return {results, tape};
}

// Each iteration's record points to the one before.
ForwardSweep::Steps ForwardSweep::uncounted(const Op& op, llvm::ArrayRef<Value*> initial, Value* begin, Value* end) {
  const bool is_reversed = context_.plan.needs_reversing(op);
  Values all(initial);
  if (begin != nullptr) all.append({b_.boolean(true), begin});
  if (is_reversed) all.push_back(b_.zero(kPointer));
  Values results = b_.loop(all, [&](llvm::ArrayRef<Value*> arguments) {
    Residuals saved;
    if (is_reversed) saved.push_back({&op.body(), consume_back(arguments)});
    if (is_reversed) saved.back().value->name = "record";
    Values yields = forward(op.body(), arguments.take_front(initial.size()), saved);
    b_.site = op.site;
    if (begin != nullptr) {
      arguments.back()->name = "count";
      yields.append({yields.front(), b_.add(arguments.back(), b_.index(1))});
      yields.front() = b_.binary(Kind::And, yields.front(), b_.compare(Kind::Lt, yields.back(), end));
    }
    if (!is_reversed) return yields;
    const Record& record = context_.records[&op.body()] = Record(saved);
    explain(op, saved, record);
    yields.push_back(b_.block().diverges() ? b_.zero(kPointer) : record.save(b_, saved));
    return yields;
  });
  Value* tape = is_reversed ? results.pop_back_val() : nullptr;
  return {results, tape};
}

// No tangent leaves a fused operation, so its reverse need not wait for that of what follows.
void ForwardSweep::fused(const Op& op) {
  const llvm::SaveAndRestore rewound(is_rewound_, is_rewound_ || op.is_loop());
  const Values outer = outer_linear_values(op);
  const Values before = reverse_.adjoints(outer);
  const Values zeros = llvm::map_to_vector<4>(outer, [&](const Value* value) { return b_.zero(value->type); });
  const auto run = [&](const Block& block, llvm::ArrayRef<Value*> arguments, llvm::ArrayRef<Value*> adjoints) {
    reverse_.set_adjoints(outer, adjoints);
    Value* mark = op.is_loop() ? b_.append(Kind::TapeMark, {kPointer}, {})->result() : nullptr;
    Values yields = joint(block, arguments);
    if (b_.block().diverges()) {
      yields.append(zeros);
      return yields;
    }
    // Each iteration reuses the tape of the last.
    if (mark != nullptr) b_.append(Kind::TapeRewind, {}, {mark});
    yields.append(reverse_.adjoints(outer));
    return yields;
  };
  Values results;
  if (op.is(Kind::If)) {
    results = b_.branch((*this)[op.operands[0]], [&] { return run(*op.blocks[0], {}, zeros); },
                        [&] { return run(*op.blocks[1], {}, zeros); });
  } else {
    Attributes attributes = op.attributes;
    attributes.fused = attributes.deferred = false;
    Values initial = (*this)[op.initial()];
    initial.append(zeros);
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      return run(op.body(), given.drop_back(outer.size()), given.take_back(outer.size()));
    };
    results = op.is(Kind::Loop)
                  ? b_.loop(initial, body)
                  : b_.counted((*this)[op.operands[0]], (*this)[op.operands[1]], initial, body, attributes);
  }
  reverse_.set_adjoints(outer, before);
  bind_results(op, llvm::ArrayRef(results).drop_back(outer.size()));
  context_.fused_adjoints[&op] = Values(llvm::ArrayRef(results).take_back(outer.size()));
}

}  // namespace ebb::transform
