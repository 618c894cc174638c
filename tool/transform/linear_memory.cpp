#include "transform/linear_memory.h"

#include "ir/polynomial.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Route;

constexpr std::int64_t kLargestStackShadow = 4096;
// As in the runtime's general_rule.h.
constexpr std::int64_t kSlotBytes = 16;

const Block& outermost(const Block* block) {
  while (block->parent != nullptr) block = block->parent->parent;
  return *block;
}

bool has_role(const Module& module, Role role) {
  return llvm::any_of(module.parameters, [&](const Parameter& parameter) { return parameter.role == role; });
}

}  // namespace

void LinearMemory::open_sweep() {
  if (module_.mode == Mode::Exported) {
    if (!module_.has_regions) b_.call_runtime("sweep.require_constant_globals()", std::nullopt, {}, true);
  } else if (facts_.timeline.writes_shared_floats()) {
    b_.call_runtime("sweep.open_for_writing()", std::nullopt, {}, true);
  }
}

// Only bodiless functions can change whole values.
void LinearMemory::close_sweep() {
  if (module_.mode != Mode::Joint || !has_role(module_, Role::Active)) return;
  const auto calls_active = [&](const Function* function) {
    return contains(function->body(),
                    [&](const Op& op) { return analysis::is_opaque_call(op) && facts_.homes.is_active(op); });
  };
  if (llvm::any_of(module_.functions(), calls_active)) replay("sweep.turn()", {});
}

// tangent:  slots[1 + i] = d(operand i);  what the runtime notes;  d(result) = slots[0]
Values LinearMemory::tracked_call(const Op& op, const Function& version) {
  const auto is_floating = [](const Value* value) { return value->type.is_floating(); };
  Value* slots = b_.zero(kPointer);
  if (llvm::any_of(op.operands, is_floating) || llvm::any_of(op.results, is_floating))
    slots = b_.call_runtime("new_slots(sweep, $0)", kPointer, {b_.integer(Scalar::U64, std::ssize(op.operands) + 1)});
  std::uint64_t active = 0;
  for (const auto [i, operand] : llvm::enumerate(op.operands)) {
    const bool has_tangent = facts_.activity.is_active(operand);
    if (has_tangent)
      b_.store(b_.offset(slots, kSlotBytes * static_cast<std::int64_t>(i + 1)), twins_.twin(operand), {.punned = true});
    if (has_tangent || facts_.activity.is_any_active(facts_.points_to.reached(op, i).attached))
      active |= std::uint64_t{1} << i;
  }
  Values operands = primal_[op.operands];
  operands.append({slots, b_.integer(Scalar::U64, static_cast<std::int64_t>(active))});
  Values results = b_.call(version, operands);
  replay("sweep.take_record()", {});
  if (!op.results.empty() && facts_.activity.is_active(op.result()))
    twins_.set_twin(op.result(), b_.load(op.result()->type.tangent(), slots, {.punned = true}));
  return results;
}

bool LinearMemory::stays_on_stack(const Op& local) {
  if (!aliasing_) aliasing_.emplace(outermost(local.parent));
  return local.attributes.size <= kLargestStackShadow && !aliasing_->escapes(local.result()) &&
         !facts_.homes.is_registered(facts_.points_to.made_by(local));
}

Value* LinearMemory::allocate(const Op& op) {
  const bool is_local = op.is(Kind::Local);
  Value* bytes = is_local ? b_.index(op.attributes.size) : primal_[op.operands[0]];
  Value* object =
      op.attributes.persistent
          ? b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = op.attributes.alignment})->result()
          : b_.append(op.kind, {kPointer}, primal_[op.operands], op.attributes)->result();
  const analysis::ObjectId id = facts_.points_to.made_by(op);
  Value* shadow = b_.zero(kPointer);
  if (facts_.homes.has_buffer(id)) {
    // An allocation that gives null, as malloc may, needs no shadow.
    if (!is_local && !op.may_throw()) bytes = b_.select(b_.cast(object, kBool), bytes, b_.index(0));
    shadow = is_local && stays_on_stack(op) ? b_.append(Kind::ShadowLocal, {kPointer}, {}, op.attributes)->result()
                                            : b_.append(Kind::ShadowAllocate, {kPointer}, {bytes})->result();
    twins_.set_twin(op.result(), shadow);
  }
  if (facts_.homes.is_registered(id)) b_.call_runtime("sweep.adopt($0, $1, $2)", std::nullopt, {object, bytes, shadow});
  return object;
}

void LinearMemory::end_lifetimes(const Block& block) {
  for (const Op* op : llvm::reverse(block.ops)) {
    if (!op->is(Kind::Local)) continue;
    const analysis::ObjectId id = facts_.points_to.made_by(*op);
    if (facts_.homes.is_registered(id)) b_.call_runtime("sweep.forget($0)", std::nullopt, {primal_[op->result()]});
    if (facts_.homes.has_buffer(id) && !stays_on_stack(*op))
      b_.call_runtime(kReleaseShadow.str(), std::nullopt, {twins_.twin(op->result())});
  }
}

Value* LinearMemory::find(Value* address) {
  Value*& shadow = found_[address];
  if (shadow == nullptr || !b_.in_scope(shadow)) shadow = b_.call_runtime("sweep.find($0)", kPointer, {address});
  return shadow;
}

std::optional<std::pair<Value*, Value*>> LinearMemory::extremes(const Op& access) {
  const Op* loop = access.parent->parent;
  Value* root = root_of(access.operands[0]);
  if (loop == nullptr || !loop->is(Kind::For) || loop->body().encloses(root) ||
      (access.is(Kind::Load) && access.operands.size() > 1))
    return std::nullopt;
  const auto affine = Polynomial::offset_of(access.operands[0]).affine_in(*loop);
  if (!affine) return std::nullopt;
  const Builder::At before_loop(b_, b_.depth() - 1);
  // Where the loop does not run, the root may be null, and nothing can be added to that.
  Value* runs = b_.compare(Kind::Lt, primal_[loop->operands[0]], primal_[loop->operands[1]]);
  const auto at = [&](const Polynomial& index) {
    Value* bytes = (affine->slope * index + affine->rest).build(b_, [&](Value* factor) { return primal_[factor]; });
    return b_.offset(primal_[root], b_.select(runs, bytes, b_.zero(bytes->type)), 1);
  };
  return std::pair(at(Polynomial::of(loop->operands[0])), at(Polynomial::of(loop->operands[1]) - Polynomial(1)));
}

Value* LinearMemory::shadow_of_scalar(const Op& access, Route route) {
  if (route == Route::Beside) return twins_.twin(access.operands[0]);
  Value* address = primal_[access.operands[0]];
  if (route == Route::Found) {
    // A pointer just past one array may be the start of the next, so the search is for an address that is in the
    // same array as the access: the start of a vector, or the first that the loop touches.
    Value* root = root_of(access.operands[0]);
    const auto beside = [&](Value* anchor, unsigned depth) {
      Value* shadow = [&] {
        const Builder::At at(b_, depth);
        return find(anchor);
      }();
      return b_.offset(shadow, b_.make(Kind::Distance, kIndex, {address, anchor}), 1);
    };
    if (root->defined_by(Kind::Load) != nullptr && root->op->attributes.start)
      return beside(primal_[root], primal_[root]->block->depth);
    if (const auto ends = extremes(access)) return beside(ends->first, b_.depth() - 1);
  }
  const char* method = access.is(Kind::Load) ? "cell_to_read" : "cell_to_write";
  const std::string call = llvm::formatv("sweep.{0}<{1}>($0)", method, analysis::accessed_type(access).spelling());
  if (access.operands.size() == 1 || !access.is(Kind::Load)) return b_.call_runtime(call, kPointer, {address});
  return b_
      .branch(
          primal_[access.operands[1]], [&] { return Values{b_.call_runtime(call, kPointer, {address})}; },
          [&] { return Values{b_.zero(kPointer)}; })
      .front();
}

// Memory whose initial contents are taken for constants must not be an active argument under another name. That is
// harmless only where it is a plain argument's, nothing is written, and nothing is looked up by its address.
void LinearMemory::check_if_plain(const Op& op, unsigned operand) {
  const bool is_scalar = op.is(Kind::Load) || op.is(Kind::Store);
  if (!has_role(module_, Role::Active) || (is_scalar && !analysis::accessed_type(op).is_floating()) ||
      (op.attributes.layout != nullptr && op.attributes.layout->runs.empty()))
    return;
  analysis::Objects unbounded = facts_.points_to.targets(op.operands[operand]).attached;
  if (unbounded.empty() || (unbounded.test(analysis::kPlain) && !facts_.timeline.writes_shared_floats() &&
                            facts_.homes.route(op, operand) == Route::None))
    return;
  for (const analysis::ObjectId id : {analysis::kPlain, analysis::kGlobals, analysis::kStatics}) unbounded.reset(id);
  if (!unbounded.empty()) return;

  const auto check = [&](Value* first, Value* last) {
    b_.call_runtime("sweep.check_plain($0, $1)", std::nullopt, {first, last}, true);
  };
  Value* address = primal_[op.operands[operand]];
  if (!is_scalar) {
    Value* bytes = primal_[op.operands[2]];
    b_.when(b_.compare(Kind::Lt, b_.index(0), bytes),
            [&] { check(address, b_.offset(address, b_.sub(bytes, b_.index(1)), 1)); });
  } else if (const auto ends = extremes(op)) {
    const Builder::Level loop = b_.level(b_.depth());
    const Builder::At before_loop(b_, b_.depth() - 1);
    b_.when(b_.compare(Kind::Lt, loop.lower, loop.upper), [&] { check(ends->first, ends->second); });
  } else {
    b_.when(op.is(Kind::Load) && op.operands.size() > 1 ? primal_[op.operands[1]] : b_.boolean(true),
            [&] { check(address, address); });
  }
}

// forward:  v = *p
// tangent:  dv = *dp
void LinearMemory::load(const Op& op) {
  const Route route = facts_.homes.route(op);
  check_if_plain(op, 0);
  if (route == Route::None) return;
  Value* condition = op.operands.size() > 1 ? primal_[op.operands[1]] : nullptr;
  twins_.set_twin(op.result(), b_.load(op.result()->type.tangent(), shadow_of_scalar(op, route),
                                       {.punned = op.attributes.punned}, condition));
}

// forward:  *p = v
// tangent:  *dp = dv
void LinearMemory::store(const Op& op) {
  const Route route = facts_.homes.route(op);
  check_if_plain(op, 0);
  if (route == Route::None) return;
  if (!op.operands[1]->type.is_floating()) return clear(op, b_.index(op.operands[1]->type.size()));
  b_.store(shadow_of_scalar(op, route), twins_.twin(op.operands[1]), {.punned = op.attributes.punned});
}

void LinearMemory::contribute(const Op& op) {
  b_.append(Kind::Accumulate, {}, {twins_.twin(op.operands[0]), twins_.twin(op.operands[1])});
}

void LinearMemory::before_write(const Op& op) {
  if (op.is(Kind::Free)) {
    const Value* pointer = op.operands[0];
    const bool is_beside = facts_.homes.has_shadow_pointer(pointer);
    if (facts_.homes.frees_registered(op))
      b_.call_runtime(is_beside ? "sweep.forget($0)" : "sweep.release($0)", std::nullopt, {primal_[pointer]});
    if (is_beside) b_.call_runtime(kReleaseShadow.str(), std::nullopt, {twins_.twin(pointer)});
    return;
  }
  const bool copies = op.is(Kind::Copy) && facts_.homes.route(op, 1) != Route::None;
  check_if_plain(op, 0);
  if (op.is(Kind::Copy)) check_if_plain(op, 1);
  if (copies)
    copy(op);
  else if (facts_.homes.route(op) != Route::None)
    clear(op, primal_[op.operands[2]]);
}

Value* LinearMemory::shadow_of_range(const Op& op, unsigned operand) {
  return facts_.homes.route(op, operand) == Route::Beside
             ? twins_.twin(op.operands[operand])
             : b_.call_runtime("sweep.find($0)", kPointer, {primal_[op.operands[operand]]});
}

void LinearMemory::replay(const std::string& call, llvm::ArrayRef<Value*> arguments) {
  b_.append(Kind::Replay, {}, {b_.call_runtime(call, kPointer, arguments, true)});
}

void LinearMemory::clear(const Op& op, Value* bytes) {
  if (facts_.homes.route(op) == Route::Keyed) return replay("sweep.clear($0, $1)", {primal_[op.operands[0]], bytes});
  b_.append(Kind::Fill, {}, {shadow_of_range(op, 0), b_.zero(kInt), bytes}, {.shadow = true});
}

void LinearMemory::copy(const Op& op) {
  const Values operands = primal_[op.operands];
  const Layout* layout = op.attributes.layout;
  if (layout == nullptr) return replay("sweep.copy_bytes($0, $1, $2)", operands);
  if (facts_.homes.route(op, 0) != Route::Keyed && facts_.homes.route(op, 1) != Route::Keyed) {
    b_.append(Kind::Copy, {}, {shadow_of_range(op, 0), shadow_of_range(op, 1), operands[2]},
              {.layout = layout, .shadow = true});
    return;
  }
  for (const Layout::Run& run : layout->runs)
    replay(llvm::formatv("sweep.copy_cells<{0}>($0, $1, $2, {{{1}, {2}, {3}})", run.type.spelling(), run.offset,
                         run.count, layout->stride),
           operands);
}

}  // namespace ebb::transform
